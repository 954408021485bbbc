//===- PartNames.cpp - Lists the pointers and members that may be parts ---===//

#include "smemguard/IR/PartNames.h"
#include "Frontend.h"
#include "smemguard/IR/Names.h"
#include "smemguard/Support/Options.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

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

class NameCollector : public ASTConsumer {
public:
  explicit NameCollector(CompilerInstance &CI) : CI(CI) {}
  void HandleTranslationUnit(ASTContext &Ctx) override;

private:
  void add(SourceLocation At, PartFact Fact);
  void addPointer(SourceLocation At, const ValueDecl &D);
  void addMember(const MemberExpr &E);
  void visit(const Stmt &S);

  CompilerInstance &CI;
  PartFacts Facts;
};

class NameAction : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &CI,
                                                 StringRef) override {
    return std::make_unique<NameCollector>(CI);
  }
  bool ParseArgs(const CompilerInstance &CI,
                 const std::vector<std::string> &) override {
    using namespace frontend;
    return CI.getLangOpts().CUDAIsDevice && !CI.getLangOpts().HIP &&
           Options::fromCommandLine().Parts &&
           llvm::is_contained({EmitAssembly, EmitBC, EmitLLVM, EmitObj},
                              CI.getFrontendOpts().ProgramAction);
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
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

void NameCollector::HandleTranslationUnit(ASTContext &Ctx) {
  if (CI.getDiagnostics().hasErrorOccurred())
    return;
  for (const FunctionDecl *F : findDecls(Ctx).Functions) {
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

  std::string Bytes = encodePartFacts(std::move(Facts));
  QualType Type = Ctx.getStringLiteralArrayType(Ctx.CharTy, Bytes.size());
  auto *Var = VarDecl::Create(Ctx, Ctx.getTranslationUnitDecl(), {}, {},
                              &Ctx.Idents.get(names::PartCarrier), Type,
                              Ctx.getTrivialTypeSourceInfo(Type), SC_Static);
  Var->setInit(StringLiteral::Create(Ctx, Bytes, StringLiteralKind::Ordinary,
                                     /*Pascal=*/false, Type, SourceLocation()));
  Var->addAttr(UsedAttr::CreateImplicit(Ctx));
  Var->addAttr(NoDebugAttr::CreateImplicit(Ctx));
  Var->addAttr(CUDADeviceAttr::CreateImplicit(Ctx));
  CI.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(Var));
}

static FrontendPluginRegistry::Add<NameAction>
    Registration("smemguard-parts", "Names the parts of carved buffers");
