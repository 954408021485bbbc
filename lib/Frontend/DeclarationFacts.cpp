//===- DeclarationFacts.cpp - Variables as the source declares them -------===//

#include "Frontend.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/Mangle.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using namespace smemguard;

/// Whether code may have been left out of \p Body for a constant's sake.
static bool hasFixedBranch(const ASTContext &Ctx, const Stmt *Body) {
  return anyPart(Body, [&](const Stmt &Part) {
    const Stmt *S = &Part;
    const Expr *Test = nullptr;
    if (const auto *If = dyn_cast<IfStmt>(S))
      Test = If->getCond();
    else if (const auto *Switch = dyn_cast<SwitchStmt>(S))
      Test = Switch->getCond();
    else if (const auto *Choice = dyn_cast<ConditionalOperator>(S))
      Test = Choice->getCond();
    else if (const auto *Op = dyn_cast<BinaryOperator>(S);
             Op && Op->isLogicalOp())
      Test = Op->getLHS();
    return Test && !Test->isValueDependent() && Test->isEvaluatable(Ctx);
  });
}

static VariableFact describe(const VarDecl &Var, std::string Symbol) {
  ASTContext &Ctx = Var.getASTContext();
  VariableFact Fact{std::move(Symbol), Var.getNameAsString()};
  describeType(Ctx, Var.getType(), Fact);
  for (const auto *Aligned : Var.specific_attrs<AlignedAttr>())
    if (!Aligned->isInherited() && !Aligned->isAlignmentDependent())
      Fact.Alignment =
          std::max<uint64_t>(Fact.Alignment, Aligned->getAlignment(Ctx) / 8);
  Fact.MayBeUnused = Var.hasAttr<UnusedAttr>() || Var.hasAttr<UsedAttr>();
  Fact.AtFileScope = !Var.isLocalVarDecl();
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

static bool isPerThreadArray(const VarDecl &Var) {
  const auto *Function = dyn_cast<FunctionDecl>(Var.getDeclContext());
  return Function && Var.hasLocalStorage() &&
         Var.getType()->isConstantArrayType() &&
         (Function->hasAttr<CUDAGlobalAttr>() ||
          Function->hasAttr<CUDADeviceAttr>());
}

void smemguard::collectDeclarations(MangleContext &Mangler,
                                    const SourceDecls &Decls, bool MovesExterns,
                                    SourceFacts &F) {
  const ASTContext &Ctx = Mangler.getASTContext();
  auto IsSized = [](const VarDecl *Var) {
    return Var->hasAttr<CUDASharedAttr>() && isSizedExtern(*Var);
  };
  if (llvm::any_of(Decls.Variables, IsSized))
    F.Flags.push_back(UnitFlag::HasSizedExterns);
  if (!Ctx.getLangOpts().CUDAIsDevice)
    return;

  llvm::DenseMap<const FunctionDecl *, bool> FixedBranches;
  for (const VarDecl *Var : Decls.Variables) {
    SourceLocation Begin = Var->getBeginLoc();
    const auto *Owner = dyn_cast<FunctionDecl>(Var->getDeclContext());
    if (MovesExterns && IsSized(Var))
      refuseMixedSizes(*Var);
    if (Var->hasAttr<CUDASharedAttr>()) {
      VariableFact &Fact =
          F.Shared.emplace_back(describe(*Var, symbolOf(Mangler, *Var)));
      Fact.Fix = pointerToArray(*Var);
      if (!Owner || Fact.Dims.empty())
        continue;
      auto [It, New] = FixedBranches.try_emplace(Owner);
      if (New)
        It->second = hasFixedBranch(Ctx, Owner->getBody());
      Fact.MayBeUnused |= It->second;
    } else if (isPerThreadArray(*Var) &&
               !Ctx.getSourceManager().isInSystemHeader(Var->getLocation())) {
      F.LocalArrays.push_back(describe(*Var, symbolOf(Mangler, *Owner)));
      if (!Var->hasInit())
        F.LocalArrays.back().Fix = makeEdit(
            Ctx, CharSourceRange::getCharRange(Begin, Begin), "__shared__ ");
    }
  }
}
