//===- PartNames.cpp - Lists the pointers and members that may be parts ---===//

#include "smemguard/IR/PartNames.h"
#include "Frontend.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Frontend/CompilerInstance.h"

using namespace clang;
using namespace smemguard;

/// The length of \p Type if it is an array, or a struct with nothing else in
/// it, such as std::array. Otherwise 0.
static uint64_t lengthOf(const ASTContext &Ctx, QualType Type) {
  if (const ConstantArrayType *Array = Ctx.getAsConstantArrayType(Type))
    return Ctx.getConstantArrayElementCount(Array);
  const CXXRecordDecl *Record = Type->getAsCXXRecordDecl();
  if (!Record || !Record->hasDefinition())
    return 0;
  SmallVector<QualType, 2> Inside;
  for (const CXXBaseSpecifier &Base : Record->bases())
    if (!Base.getType()->getAsCXXRecordDecl()->isEmpty())
      Inside.push_back(Base.getType());
  for (const FieldDecl *Field : Record->fields())
    Inside.push_back(Field->getType());
  return Inside.size() == 1 ? lengthOf(Ctx, Inside.front()) : 0;
}

namespace {

class NameCollector {
public:
  explicit NameCollector(CompilerInstance &CI) : CI(CI) {}
  PartFacts run(const SourceDecls &Decls);

private:
  void add(SourceLocation At, PartFact Fact);
  void addPointer(SourceLocation At, const ValueDecl &D);
  void addMember(const MemberExpr &E);
  void visit(const Stmt &S);

  CompilerInstance &CI;
  PartFacts Facts;
};

} // namespace

void NameCollector::add(SourceLocation At, PartFact Fact) {
  SourceLoc Loc = locate(CI.getSourceManager(), At);
  auto &List = Facts[{partKey(Loc), Fact.Own.Bytes}];
  if (llvm::none_of(List, [&](const PartFact &Old) {
        return Old.Own.Name == Fact.Own.Name &&
               Old.Own.Offset == Fact.Own.Offset &&
               Old.After.Bytes == Fact.After.Bytes;
      }))
    List.push_back(std::move(Fact));
}

void NameCollector::addPointer(SourceLocation At, const ValueDecl &D) {
  QualType Type = D.getType();
  if (Type->isPointerType() ||
      (Type->isReferenceType() && Type->getPointeeType()->isArrayType()))
    add(At, {{D.getNameAsString(), locate(CI.getSourceManager(), At)}});
}

void NameCollector::addMember(const MemberExpr &E) {
  const ASTContext &Ctx = CI.getASTContext();
  const auto *Field = dyn_cast<FieldDecl>(E.getMemberDecl());
  uint64_t Length = Field ? lengthOf(Ctx, Field->getType()) : 0;
  if (Length < 2 || Field->getParent()->isUnion() ||
      CI.getSourceManager().isInSystemHeader(Field->getLocation()))
    return;
  PartFact Fact;
  for (const FieldDecl *F : Field->getParent()->fields()) {
    if (F->isBitField() || F->getType()->isIncompleteType() ||
        F->isZeroSize(Ctx))
      continue;
    PartName &Slot = F == Field       ? Fact.Own
                     : Fact.Own.Bytes ? Fact.After
                                      : Fact.Before;
    Slot = {F->getNameAsString(),
            locate(CI.getSourceManager(), F->getLocation()),
            Ctx.getFieldOffset(F) / 8,
            uint64_t(Ctx.getTypeSizeInChars(F->getType()).getQuantity())};
    if (&Slot == &Fact.After)
      break;
  }
  // A short last member may stand for any length.
  constexpr uint64_t MostForAnyLength = 8;
  if (Fact.After.Bytes || (Fact.Before.Bytes && Length > MostForAnyLength))
    add(E.getExprLoc(), std::move(Fact));
}

void NameCollector::visit(const Stmt &S) {
  if (const auto *Member = dyn_cast<MemberExpr>(&S))
    addMember(*Member);
  if (const auto *Group = dyn_cast<DeclStmt>(&S))
    for (const Decl *D : Group->decls())
      if (const auto *Var = dyn_cast<VarDecl>(D); Var && Var->hasInit())
        addPointer(Var->getLocation(), *Var);
  const auto *Assignment = dyn_cast<BinaryOperator>(&S);
  if (!Assignment || Assignment->getOpcode() != BO_Assign)
    return;
  const Expr *To = Assignment->getLHS()->IgnoreParens();
  if (const auto *Var = dyn_cast<DeclRefExpr>(To))
    addPointer(Assignment->getExprLoc(), *Var->getDecl());
  else if (const auto *Member = dyn_cast<MemberExpr>(To))
    addPointer(Assignment->getExprLoc(), *Member->getMemberDecl());
}

PartFacts NameCollector::run(const SourceDecls &Decls) {
  for (const FunctionDecl *F : Decls.Functions) {
    if (CI.getSourceManager().isInSystemHeader(F->getLocation()) ||
        !(F->hasAttr<CUDADeviceAttr>() || F->hasAttr<CUDAGlobalAttr>()))
      continue;
    SmallVector<const Stmt *> Backwards;
    anyPart(F->getBody(), [&](const Stmt &S) {
      Backwards.push_back(&S);
      return false;
    });
    for (const Stmt *S : llvm::reverse(Backwards))
      visit(*S);
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(F))
      for (const CXXCtorInitializer *Init : Constructor->inits())
        if (Init->isMemberInitializer() && Init->isWritten())
          addPointer(Init->getSourceLocation(), *Init->getMember());
  }
  return std::move(Facts);
}

std::string smemguard::collectPartNames(CompilerInstance &CI,
                                        const SourceDecls &Decls) {
  return encodePartFacts(NameCollector(CI).run(Decls));
}
