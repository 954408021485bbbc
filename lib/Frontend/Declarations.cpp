//===- Declarations.cpp - Variables as the source declares them -----------===//

#include "Frontend.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/Mangle.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;
using namespace smemguard;

namespace {

/// Finds variables through their contexts. Statements and types are most of the
/// AST, and this visits neither.
struct VariableFinder {
  llvm::SetVector<const VarDecl *> Shared, LocalArrays;

  void visit(const Decl *D) {
    if (const auto *Var = dyn_cast<VarDecl>(D))
      add(*Var);
    else if (const auto *Function = dyn_cast<FunctionTemplateDecl>(D))
      visitInstances(*Function);
    else if (const auto *Class = dyn_cast<ClassTemplateDecl>(D))
      visitInstances(*Class);
    else if (const auto *Variable = dyn_cast<VarTemplateDecl>(D))
      visitInstances(*Variable);
    else if (const auto *Friend = dyn_cast<FriendDecl>(D);
             Friend && Friend->getFriendDecl())
      visitOnce(Friend->getFriendDecl());
    else if (const auto *Context = dyn_cast<DeclContext>(D);
             Context && !Context->isDependentContext())
      for (const Decl *Child : Context->decls())
        visit(Child);
  }

private:
  template <typename T> void visitInstances(const T &Template) {
    if (Templates.insert(Template.getCanonicalDecl()).second)
      for (const Decl *Instance : Template.specializations())
        visit(Instance);
  }
  void visitOnce(const Decl *D) {
    if (Friends.insert(D).second)
      visit(D);
  }
  void add(const VarDecl &Var) {
    if (Var.hasAttr<CUDASharedAttr>()) {
      if (!Var.isInvalidDecl() && !Var.isTemplated())
        Shared.insert(&Var);
    } else if (Var.getType()->isConstantArrayType() && Var.hasLocalStorage()) {
      const auto *Function = dyn_cast<FunctionDecl>(Var.getDeclContext());
      if (Function && (Function->hasAttr<CUDAGlobalAttr>() ||
                       Function->hasAttr<CUDADeviceAttr>()))
        LocalArrays.insert(&Var);
    }
  }

  llvm::DenseSet<const Decl *> Templates, Friends;
};

} // namespace

static VariableFact describe(const VarDecl &Var, std::string Symbol) {
  const ASTContext &Ctx = Var.getASTContext();
  VariableFact Fact{std::move(Symbol), Var.getNameAsString()};
  QualType Element = Var.getType();
  while (const ArrayType *Array = Ctx.getAsArrayType(Element)) {
    const auto *Sized = dyn_cast<ConstantArrayType>(Array);
    Fact.Dims.push_back(Sized ? Sized->getZExtSize() : 0);
    Element = Array->getElementType();
  }
  Fact.ElementType =
      Element.getUnqualifiedType().getAsString(Ctx.getPrintingPolicy());
  if (!Element->isIncompleteType())
    Fact.ElementSize =
        std::max<uint64_t>(Ctx.getTypeSizeInChars(Element).getQuantity(), 1);
  Fact.Alignment = Ctx.getDeclAlign(&Var).getQuantity();
  Fact.AlignedByHand = Var.hasAttr<AlignedAttr>();
  Fact.MayBeUnused = Var.hasAttr<UnusedAttr>() || Var.hasAttr<UsedAttr>();
  Fact.Loc = locate(Ctx.getSourceManager(), Var.getLocation());
  return Fact;
}

/// Turns `*name` into `name[]`.
static Edit pointerToArray(const VarDecl &Var) {
  const TypeSourceInfo *Written = Var.getTypeSourceInfo();
  auto Pointer = Written ? Written->getTypeLoc().getAs<PointerTypeLoc>()
                         : PointerTypeLoc();
  if (!Pointer)
    return {};
  const SourceManager &SM = Var.getASTContext().getSourceManager();
  bool Spaced = SM.getCharacterData(Pointer.getStarLoc())[1] == ' ';
  return makeEdit(
      Var.getASTContext(),
      CharSourceRange::getTokenRange(Pointer.getStarLoc(), Var.getLocation()),
      (Spaced ? " " : "") + Var.getNameAsString() + "[]");
}

static bool isSizedExtern(const VarDecl &Var) {
  return !Var.getType()->isIncompleteArrayType() && !Var.getDefinition();
}

/// Both declarations are one symbol, which would get whichever type happened to
/// be emitted first.
static void refuseMixedSizes(const VarDecl &Sized) {
  const ASTContext &Ctx = Sized.getASTContext();
  const ConstantArrayType *Array = Ctx.getAsConstantArrayType(Sized.getType());
  if (!Array || Array->getZExtSize() <= 1 ||
      !Sized.isThisDeclarationReferenced())
    return;
  DiagnosticsEngine &Diags = Ctx.getDiagnostics();
  for (const VarDecl *Other : Sized.redecls()) {
    if (!Other->getType()->isIncompleteArrayType() ||
        !Other->isThisDeclarationReferenced() || Diags.hasErrorOccurred())
      continue;
    Diags.Report(Sized.getLocation(),
                 Diags.getCustomDiagID(DiagnosticsEngine::Error,
                                       "extern shared array %0 is used both "
                                       "with a size and without one "
                                       "[smemguard-extern-conflict]"))
        << &Sized;
    Diags.Report(Other->getLocation(),
                 Diags.getCustomDiagID(DiagnosticsEngine::Note,
                                       "this declares the same variable; give "
                                       "it the same size, or another name"));
  }
}

void smemguard::collectDeclarations(MangleContext &Mangler, bool MovesExterns,
                                    Facts &F) {
  const ASTContext &Ctx = Mangler.getASTContext();
  VariableFinder Found;
  Found.visit(Ctx.getTranslationUnitDecl());

  if (llvm::any_of(Found.Shared, [](auto *V) { return isSizedExtern(*V); }))
    F.Flags.push_back(UnitFlag::HasSizedExterns);
  if (!Ctx.getLangOpts().CUDAIsDevice)
    return;

  for (const VarDecl *Var : Found.Shared) {
    if (MovesExterns && isSizedExtern(*Var))
      refuseMixedSizes(*Var);
    F.Shared.push_back(describe(*Var, symbolOf(Mangler, *Var)));
    F.Shared.back().Fix = pointerToArray(*Var);
  }
  for (const VarDecl *Var : Found.LocalArrays) {
    SourceLocation Begin = Var->getBeginLoc();
    if (Ctx.getSourceManager().isInSystemHeader(Begin))
      continue;
    F.LocalArrays.push_back(describe(
        *Var, symbolOf(Mangler, *cast<FunctionDecl>(Var->getDeclContext()))));
    F.LocalArrays.back().Fix = makeEdit(
        Ctx, CharSourceRange::getCharRange(Begin, Begin), "__shared__ ");
  }
}
