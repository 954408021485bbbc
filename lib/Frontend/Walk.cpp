//===- Walk.cpp - Walks over declarations and statements ------------------===//

#include "Frontend.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/Expr.h"

using namespace clang;
using namespace smemguard;

namespace {

/// Goes from context to context. Statements and types are most of the AST, and
/// this visits neither.
struct Walker {
  SourceDecls Found;
  llvm::DenseSet<const Decl *> Seen;

  void visit(const Decl *D) {
    if (const auto *Var = dyn_cast<VarDecl>(D)) {
      if (!isa<ParmVarDecl>(Var) && !Var->isInvalidDecl() &&
          !Var->isTemplated())
        Found.Variables.push_back(Var);
    } else if (const auto *Function = dyn_cast<FunctionTemplateDecl>(D)) {
      visitInstances(*Function);
    } else if (const auto *Class = dyn_cast<ClassTemplateDecl>(D)) {
      visitInstances(*Class);
    } else if (const auto *Variable = dyn_cast<VarTemplateDecl>(D)) {
      visitInstances(*Variable);
    } else if (const auto *Friend = dyn_cast<FriendDecl>(D)) {
      if (const NamedDecl *Named = Friend->getFriendDecl();
          Named && Named->getAsFunction())
        visit(Named);
    } else if (const auto *Context = dyn_cast<DeclContext>(D)) {
      visitContext(*D, *Context);
    }
  }

  template <typename T> void visitInstances(const T &Template) {
    if (Seen.insert(Template.getCanonicalDecl()).second)
      for (const Decl *Instance : Template.specializations())
        visit(Instance);
  }

  void visitContext(const Decl &D, const DeclContext &Context) {
    const auto *Function = dyn_cast<FunctionDecl>(&D);
    if ((Function && !Function->doesThisDeclarationHaveABody()) ||
        Context.isDependentContext() || !Seen.insert(&D).second)
      return;
    if (Function)
      Found.Functions.push_back(Function);
    for (const Decl *Child : Context.decls())
      visit(Child);
  }
};

} // namespace

SourceDecls smemguard::findDecls(const ASTContext &Ctx) {
  Walker W;
  W.visit(Ctx.getTranslationUnitDecl());
  return std::move(W.Found);
}

bool smemguard::anyPart(const Stmt *Root,
                        llvm::function_ref<bool(const Stmt &)> Test) {
  // A long sum or chain of << is as deep as it is long.
  SmallVector<const Stmt *> Work{Root};
  while (!Work.empty())
    if (const Stmt *S = Work.pop_back_val()) {
      if (Test(*S))
        return true;
      llvm::append_range(Work, S->children());
    }
  return false;
}

bool smemguard::onlyReads(const Stmt &S) {
  const auto *Cast = dyn_cast<ImplicitCastExpr>(&S);
  if (!Cast ||
      !(Cast->getCastKind() == CK_LValueToRValue ||
        (Cast->getCastKind() == CK_NoOp && Cast->getType().isConstQualified())))
    return false;
  const Expr *Read = Cast->getSubExpr()->IgnoreParens();
  while (const auto *Member = dyn_cast<MemberExpr>(Read))
    Read = Member->getBase()->IgnoreParens();
  return isa<DeclRefExpr>(Read);
}
