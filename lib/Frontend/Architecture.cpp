//===- Architecture.cpp - Source that differs with __CUDA_ARCH__ ----------===//

#include "Architecture.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/Expr.h"
#include "clang/AST/TypeLoc.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/MacroInfo.h"
#include "clang/Lex/Token.h"

using namespace clang;
using namespace smemguard;

void ArchitectureTracker::noteUse(const Token &Name, const Macro &M) {
  const MacroInfo *Info = M.getMacroInfo();
  bool Depends = Name.getIdentifierInfo()->isStr("__CUDA_ARCH__") ||
                 (Info && !Groups.empty() && touches(Info->getDefinitionLoc()));
  Location At = Depends ? SM.getExpansionLoc(Name.getLocation()) : Location();
  if (Depends && !SM.isInSystemHeader(At))
    Uses.insert(At);
}

void ArchitectureTracker::noteTest(Range Test, Location If) {
  if (touches(Test))
    OpenGroups.insert(If);
}

void ArchitectureTracker::Endif(Location End, Location If) {
  // The use in an #ifdef is the next one, on the same line.
  auto Next = Uses.lower_bound(If);
  if (OpenGroups.erase(If) ||
      (Next != Uses.end() && *Next < End &&
       SM.getSpellingLineNumber(*Next) == SM.getSpellingLineNumber(If)))
    Groups.emplace_back(If, End);
}

/// The locations of one file are consecutive numbers.
bool ArchitectureTracker::touches(Range Source) const {
  if (Uses.empty() || Source.isInvalid())
    return false;
  Source = SM.getExpansionRange(Source).getAsRange();
  auto Next = Uses.lower_bound(Source.getBegin());
  return (Next != Uses.end() && *Next <= Source.getEnd()) ||
         llvm::any_of(Groups, [&](Range Group) {
           return Group.fullyContains(Source.getBegin());
         });
}

namespace {
struct NameCollector : DynamicRecursiveASTVisitor {
  llvm::SetVector<const Decl *> Named;

  bool VisitDeclRefExpr(DeclRefExpr *Ref) override {
    return Named.insert(Ref->getDecl()), true;
  }
  bool VisitMemberExpr(MemberExpr *Ref) override {
    return Named.insert(Ref->getMemberDecl()), true;
  }
  bool VisitTypedefTypeLoc(TypedefTypeLoc Type) override {
    return Named.insert(Type.getDecl()), true;
  }
  bool VisitTagTypeLoc(TagTypeLoc Type) override {
    return Named.insert(Type.getDecl()), true;
  }
};
} // namespace

bool ArchitectureTracker::search(const Stmt *S, const Decl *D) {
  if (Uses.empty())
    return false;
  NameCollector Names;
  Names.TraverseStmt(const_cast<Stmt *>(S));
  if (D)
    Names.Named.insert(D);
  for (unsigned N = 0; N != Names.Named.size(); ++N) {
    const Decl *Next = Names.Named[N];
    if (const auto *F = dyn_cast<FunctionDecl>(Next); F && F->getDefinition())
      Next = F->getDefinition();
    // An enumerator's value may follow from the one before it.
    if (isa<EnumConstantDecl>(Next))
      Next = cast<Decl>(Next->getDeclContext());
    if (Next->isImplicit() || SM.isInSystemHeader(Next->getLocation()))
      continue;
    if (touches(Next->getSourceRange()))
      return true;
    Names.TraverseDecl(const_cast<Decl *>(Next));
  }
  return false;
}

bool ArchitectureTracker::affects(const Stmt &S) {
  return touches(S.getSourceRange()) || search(&S, nullptr);
}

bool ArchitectureTracker::affects(const Decl &D) { return search(nullptr, &D); }
