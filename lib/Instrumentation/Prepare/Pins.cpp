//===- Pins.cpp - Keep the optimiser from merging accesses ----------------===//
//
// Accesses in the arms of a branch, and runs of writes that could become one
// memset, are pinned by opaque calls. They would otherwise be merged into an
// access that belongs to no line, or to the wrong one.
//
//===----------------------------------------------------------------------===//

#include "Lines.h"
#include "Markers.h"
#include "smemguard/IR/Names.h"
#include "smemguard/IR/Unit.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace smemguard;

namespace {
struct Candidate {
  Instruction *I;
  /// Otherwise its address is hidden, as what a lambda has captured is until
  /// the lambda is inlined.
  bool IsShared;
};
} // namespace

static void pin(const Candidate &S, bool Before) {
  Instruction &I = *S.I;
  IRBuilder<> B(&I);
  Function *Pin = declareMarker(*I.getModule(), names::Pin,
                                FunctionType::get(B.getVoidTy(), true));
  Pin->setMemoryEffects(Pin->getMemoryEffects() |
                        MemoryEffects::argMemOnly(ModRefInfo::Ref));
  if (Before)
    B.CreateCall(Pin);
  B.SetInsertPoint(std::next(I.getIterator()));
  B.SetCurrentDebugLocation(I.getDebugLoc());
  // A write must stay where the pin may read it, and a load where it is used.
  // But a hidden pointer may be to the stack, and would keep a variable there.
  Value *Held = isa<LoadInst>(I)     ? &I
                : isa<MemSetInst>(I) ? I.getOperand(0)
                                     : getLoadStorePointerOperand(&I);
  if (Held && (S.IsShared || !Held->getType()->isPointerTy()))
    B.CreateCall(Pin, Held);
  else
    B.CreateCall(Pin);
}

/// The block whose branch decides whether \p Block runs, unless that only ends
/// a loop.
static BasicBlock *forkOf(BasicBlock &Block, FunctionAnalysisManager &FAM) {
  Function &F = *Block.getParent();
  auto &Post = FAM.getResult<PostDominatorTreeAnalysis>(F);
  DomTreeNode *Node = FAM.getResult<DominatorTreeAnalysis>(F).getNode(&Block);
  // Each `do { } while (0)` of a macro, and each `?:`, lies on the way.
  constexpr unsigned MaxSteps = 32;
  for (unsigned Steps = 0; Node && Steps != MaxSteps; ++Steps) {
    if (!(Node = Node->getIDom()))
      break;
    BasicBlock *Fork = Node->getBlock();
    if (Post.dominates(&Block, Fork))
      continue;
    Loop *L = FAM.getResult<LoopAnalysis>(F).getLoopFor(Fork);
    return L && L->isLoopExiting(Fork) ? nullptr : Fork;
  }
  return nullptr;
}

static void pinArms(ArrayRef<Candidate> Candidates,
                    FunctionAnalysisManager &FAM) {
  MapVector<BasicBlock *, SmallVector<Candidate>> Arms;
  for (const Candidate &S : Candidates)
    if (BasicBlock *Fork = forkOf(*S.I->getParent(), FAM))
      Arms[Fork].push_back(S);
  for (auto &Entry : Arms) {
    BasicBlock *Fork = Entry.first;
    ArrayRef<Candidate> InArms = Entry.second;
    auto &Post = FAM.getResult<PostDominatorTreeAnalysis>(*Fork->getParent());
    bool TwoArms = none_of(successors(Fork), [&](BasicBlock *Next) {
      return Post.dominates(Next, Fork);
    });
    bool OneLine =
        all_equal(map_range(InArms, [](auto &S) { return lineOf(S.I); })) &&
        InArms.front().I->getParent() != InArms.back().I->getParent();
    // With one arm, a store may still be merged with one before the branch.
    for (const Candidate &S : InArms)
      if (TwoArms ? !OneLine : isa<StoreInst>(S.I))
        pin(S, /*Before=*/TwoArms);
  }
}

/// Whether \p I writes one byte over and over.
static bool fills(Instruction &I) {
  auto *Store = dyn_cast<StoreInst>(&I);
  return Store ? isBytewiseValue(Store->getValueOperand(), I.getDataLayout()) !=
                     nullptr
               : isa<MemSetInst>(I);
}

static void pinFills(ArrayRef<Candidate> Candidates) {
  for (const Candidate &S : Candidates) {
    const Candidate *Next = &S + 1;
    // Inlining may set any memset beside another.
    if (isa<MemSetInst>(S.I) ||
        (fills(*S.I) && Next != Candidates.end() && fills(*Next->I) &&
         lineOf(Next->I) != lineOf(S.I)))
      pin(S, /*Before=*/false);
  }
}

void smemguard::keepLines(Function &F, const Origins &Where,
                          FunctionAnalysisManager &FAM) {
  SmallVector<Candidate> Candidates;
  bool IsUsers =
      !F.isDeclaration() && isUserFile(*F.getParent(), locate(F).File);
  for (Instruction &I : instructions(F)) {
    if (!I.getDebugLoc() || I.isTerminator())
      continue;
    Origin From;
    for (const Access &A : accessesOf(I))
      if (A.Address)
        From.add(Where.of(A.Address));
    if (!From.Variables.empty() || (IsUsers && (From.Flags & Origin::Hidden))) {
      Candidates.push_back({&I, !From.Variables.empty()});
      noteLine(I);
    }
  }
  pinArms(Candidates, FAM);
  pinFills(Candidates);
}

bool smemguard::dropPins(Module &M) {
  Function *Pin = M.getFunction(names::Pin);
  if (!Pin)
    return false;
  for (User *U : make_early_inc_range(Pin->users())) {
    SmallVector<WeakTrackingVH, 1> Held(cast<CallInst>(U)->args());
    cast<CallInst>(U)->eraseFromParent();
    RecursivelyDeleteTriviallyDeadInstructionsPermissive(Held);
  }
  Pin->eraseFromParent();
  return true;
}
