//===- SharedConstructors.cpp - Constructors that nvcc skips --------------===//
//
// In a function, nvcc takes `__shared__ cuda::barrier<...> ready;` and runs no
// constructor. Clang reports it and then marks the variable invalid, so a
// variable with no initialiser takes its place.
//
//===----------------------------------------------------------------------===//

#include "Frontend.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Sema/Scope.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/Template.h"

using namespace clang;

/// The last variable that \p Context declares at \p Loc.
static VarDecl *declaredAt(const DeclContext &Context, SourceLocation Loc) {
  VarDecl *Found = nullptr;
  for (Decl *D : Context.decls())
    if (auto *Var = dyn_cast<VarDecl>(D);
        Var && Var->getLocation() == Loc && Var->hasAttr<CUDASharedAttr>())
      Found = Var;
  return Found;
}

bool smemguard::skipSharedConstructor(Sema &S, SourceLocation Loc) {
  const auto *Function = dyn_cast<FunctionDecl>(S.CurContext);
  VarDecl *Old = Function ? declaredAt(*Function, Loc) : nullptr;
  const auto *Init =
      Old ? dyn_cast_or_null<CXXConstructExpr>(Old->getInit()->IgnoreImplicit())
          : nullptr;
  if (!Init || Init->getParenOrBraceRange().isValid() ||
      !Init->getConstructor()->isDefaultConstructor())
    return false;

  ASTContext &Ctx = S.Context;
  auto *New = VarDecl::Create(Ctx, S.CurContext, Old->getBeginLoc(), Loc,
                              Old->getIdentifier(), Old->getType(),
                              Old->getTypeSourceInfo(), SC_Static);
  New->setAttrs(Old->getAttrs());
  Ctx.setManglingNumber(New, Ctx.getManglingNumber(Old));
  New->setReferenced();
  if (const FunctionDecl *Pattern = Function->getTemplateInstantiationPattern();
      Pattern && S.CurrentInstantiationScope) {
    VarDecl *Source = declaredAt(*Pattern, Loc);
    auto *Instance =
        Source ? S.CurrentInstantiationScope->getInstantiationOfIfExists(Source)
               : nullptr;
    if (!Instance)
      return false;
    *Instance = New;
    S.CurContext->addHiddenDecl(New);
  } else {
    S.getCurScope()->RemoveDecl(Old);
    S.IdResolver.RemoveDecl(Old);
    S.PushOnScopeChains(New, S.getCurScope());
  }
  // No code is made for a local declaration that is extern.
  Old->dropAttrs();
  Old->setStorageClass(SC_Extern);
  return true;
}

/// Whether making or destroying the parts of \p Class calls nothing.
static bool hasTrivialParts(const CXXRecordDecl &Class) {
  auto IsTrivial = [&](QualType Type) {
    return Type.isTrivialType(Class.getASTContext());
  };
  return !Class.isDynamicClass() &&
         all_of(Class.bases(),
                [&](const CXXBaseSpecifier &Base) {
                  return IsTrivial(Base.getType());
                }) &&
         all_of(Class.fields(), [&](const FieldDecl *Field) {
           return IsTrivial(Field->getType()) &&
                  !Field->hasInClassInitializer();
         });
}

void smemguard::shareIfEmpty(FunctionDecl &F) {
  if (!isa<CXXConstructorDecl, CXXDestructorDecl>(F) || F.isTemplated() ||
      F.isInvalidDecl() || F.getNumParams() || F.hasAttr<CUDADeviceAttr>() ||
      F.hasAttr<CUDAHostAttr>())
    return;
  const FunctionDecl *Pattern = F.getInstantiatedFromMemberFunction();
  const FunctionDecl &Written = Pattern ? *Pattern : F;
  const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Written);
  const CXXRecordDecl &Class = *cast<CXXMethodDecl>(F).getParent();
  auto IsRival = [&](const CXXMethodDecl *Other) {
    return Other != &F && Other->getKind() == F.getKind() &&
           !Other->getMinRequiredArguments();
  };
  if (!Written.isUserProvided() || !Written.hasTrivialBody() ||
      !hasTrivialParts(Class) || any_of(Class.methods(), IsRival) ||
      (Constructor && any_of(Constructor->inits(),
                             std::mem_fn(&CXXCtorInitializer::isWritten))))
    return;
  F.addAttr(CUDAHostAttr::CreateImplicit(F.getASTContext()));
  F.addAttr(CUDADeviceAttr::CreateImplicit(F.getASTContext()));
}
