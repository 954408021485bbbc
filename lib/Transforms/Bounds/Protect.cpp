//===- Protect.cpp - Keep the optimiser from hiding faults ----------------===//
//
// The checks go in after the optimiser has simplified the code, and it must not
// get there first. Between protectAccesses and releaseAccesses:
//
//  - Static arrays are declarations. The optimiser would otherwise take every
//    index into a one-element array for zero, split arrays, and drop stores
//    that it can tell are out of range.
//  - Accesses in the arms of a branch are pinned by opaque calls, or the arms
//    would be merged into one access that belongs to no line.
//  - Loads carry their line as metadata, which survives hoisting from a loop.
//
//===----------------------------------------------------------------------===//

#include "Exemptions.h"
#include "Markers.h"
#include "smemguard/Analysis/Origins.h"
#include "smemguard/Support/Tuple.h"
#include "smemguard/Transforms/Steps.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Scalar/InferAlignment.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace smemguard;

static constexpr StringLiteral PinName = "smemguard.pin";
static constexpr StringLiteral LinkageKind = "smemguard.linkage";
static constexpr StringLiteral LineKind = "smemguard.line";

Function *smemguard::declareMarker(Module &M, StringRef Name,
                                   FunctionType *Ty) {
  auto *F = cast<Function>(M.getOrInsertFunction(Name, Ty).getCallee());
  F->setMemoryEffects(MemoryEffects::inaccessibleMemOnly());
  for (auto Kind :
       {Attribute::NoUnwind, Attribute::WillReturn, Attribute::NoSync,
        Attribute::NoFree, Attribute::NoCallback, Attribute::NoMerge})
    F->addFnAttr(Kind);
  return F;
}

SourceChain smemguard::originalPlace(const Instruction &I) {
  // A load that was promoted out of a loop is at home where it is first used.
  const Instruction *Near = &I;
  auto HasLine = [](const Value *V) {
    const DebugLoc &Loc = cast<Instruction>(V)->getDebugLoc();
    return Loc && Loc.getLine() && !isa<PHINode>(V);
  };
  for (unsigned Steps = 0; Steps != 4 && !HasLine(Near) && !Near->use_empty();
       ++Steps) {
    auto Line = [&](const User *U) {
      return HasLine(U) ? cast<Instruction>(U)->getDebugLoc().getLine() : ~0U;
    };
    Near = cast<Instruction>(*min_element(
        Near->users(), [&](auto *A, auto *B) { return Line(A) < Line(B); }));
  }
  SourceChain Chain = inliningChain(HasLine(Near) ? *Near : I);
  if (const MDNode *Noted = I.getMetadata(LineKind); Noted && !HasLine(&I))
    Chain.front().Loc = TupleReader(*Noted).location();
  if (!Chain.front().Loc)
    Chain.front().Loc = locate(I);
  return Chain;
}

static void pin(Instruction &I, bool Before) {
  IRBuilder<> B(&I);
  Function *Pin = declareMarker(*I.getModule(), PinName,
                                FunctionType::get(B.getVoidTy(), true));
  Pin->setMemoryEffects(Pin->getMemoryEffects() |
                        MemoryEffects::argMemOnly(ModRefInfo::Ref));
  if (Before)
    B.CreateCall(Pin);
  B.SetInsertPoint(std::next(I.getIterator()));
  B.SetCurrentDebugLocation(I.getDebugLoc());
  // A store must stay where the pin may read it, and a load where it is used.
  if (auto *Store = dyn_cast<StoreInst>(&I))
    B.CreateCall(Pin, Store->getPointerOperand());
  else if (isa<LoadInst>(I))
    B.CreateCall(Pin, &I);
  else
    B.CreateCall(Pin);
}

static void keepLines(Function &F, const Origins &Where,
                      FunctionAnalysisManager &FAM) {
  SmallVector<Instruction *> Shared;
  for (Instruction &I : instructions(F))
    if (I.getDebugLoc() && !I.isTerminator() &&
        any_of(accessesOf(I), [&](const Access &A) {
          return A.Address && Where.namesVariable(A.Address);
        }))
      Shared.push_back(&I);

  for (Instruction *I : Shared) {
    if (isa<LoadInst>(I))
      I->setMetadata(LineKind,
                     (TupleWriter(F.getContext()) << locate(*I)).node());
    BasicBlock *Block = I->getParent();
    DomTreeNode *Node = FAM.getResult<DominatorTreeAnalysis>(F).getNode(Block);
    if (!Node || !Node->getIDom())
      continue;
    BasicBlock *Fork = Node->getIDom()->getBlock();
    auto &Post = FAM.getResult<PostDominatorTreeAnalysis>(F);
    Loop *L = FAM.getResult<LoopAnalysis>(F).getLoopFor(Fork);
    if (Post.dominates(Block, Fork) || (L && L->isLoopExiting(Fork)))
      continue;
    bool HasOtherArm = none_of(successors(Fork), [&](BasicBlock *Next) {
      return Post.dominates(Next, Fork);
    });
    if (HasOtherArm || isa<StoreInst>(I))
      pin(*I, HasOtherArm);
  }
}

bool smemguard::protectAccesses(Module &M, ModuleAnalysisManager &AM,
                                const Options &Opts) {
  if (isChecked(M))
    return false;
  Exemptions(M, Opts).remember();
  SharedVariables Vars(M);
  if (Vars.empty())
    return true;

  auto &FAM = AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  Origins Where(M, Vars);
  for (Function &F : M)
    if (!F.hasOptNone())
      keepLines(F, Where, FAM);

  for (const SharedVariable &Var : Vars) {
    GlobalVariable &GV = *Var.Global;
    if (Var.K != SharedVariable::Static)
      continue;
    // Its name and line may have to be read off IR that is about to change.
    setDeclaration(GV, Var.Decl);
    TupleWriter Saved(M.getContext());
    Saved << GV.getLinkage()
          << (GV.hasComdat() ? GV.getComdat()->getName() : "");
    GV.setMetadata(LinkageKind, Saved.node());
    GV.setAlignment(Var.Alignment);
    // Unused declarations are deleted, but another unit may use this one.
    if (!GV.isDiscardableIfUnused())
      appendToCompilerUsed(M, &GV);
    GV.setInitializer(nullptr);
    GV.setComdat(nullptr);
    GV.setLinkage(GlobalValue::ExternalLinkage);
  }
  return true;
}

bool smemguard::releaseAccesses(Module &M, ModuleAnalysisManager &AM) {
  bool Changed = false;
  if (Function *Pin = M.getFunction(PinName)) {
    for (User *U : make_early_inc_range(Pin->users())) {
      SmallVector<WeakTrackingVH, 1> Held(cast<CallInst>(U)->args());
      cast<CallInst>(U)->eraseFromParent();
      RecursivelyDeleteTriviallyDeadInstructionsPermissive(Held);
    }
    Pin->eraseFromParent();
    Changed = true;
  }
  for (GlobalVariable &GV : M.globals())
    if (const MDNode *Node = GV.getMetadata(LinkageKind)) {
      TupleReader Saved(*Node);
      GV.setInitializer(UndefValue::get(GV.getValueType()));
      GV.setLinkage(GlobalValue::LinkageTypes(Saved.number()));
      if (std::string Comdat = Saved.text(); !Comdat.empty())
        GV.setComdat(M.getOrInsertComdat(Comdat));
      GV.setMetadata(LinkageKind, nullptr);
      Changed = true;
    }
  if (!Changed)
    return false;

  // The optimiser aligns a definition to suit its accesses, and some programs
  // work only because it does.
  AM.invalidate(M, PreservedAnalyses::none());
  auto &FAM = AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  for (Function &F : M)
    if (!F.isDeclaration() && !F.hasOptNone())
      InferAlignmentPass().run(F, FAM);
  return true;
}
