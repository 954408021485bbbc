//===- Fork.cpp - Where a function's two bodies part ----------------------===//
//
// At the very entry a test delays the kernel's first load, which shows in a
// short kernel. So the branch goes just before the first access that needs it,
// where the kernel is mostly waiting for that load anyway:
//
//   v = in[i];
//   if (blockDim.x > 256) goto checked;
//   tile[threadIdx.x] = v;
//
//===----------------------------------------------------------------------===//

#include "Fork.h"
#include "smemguard/Analysis/Memory/Reachability.h"
#include "smemguard/Instrumentation/Registers.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;
using namespace smemguard;

static bool onlyReturns(const BasicBlock &Block) {
  return isa<ReturnInst>(Block.front()) && !Block.front().getNumOperands();
}

/// The blocks after which threads may meet others that did not pass through
/// them, as those in a loop or in an arm.
static DenseSet<const BasicBlock *> findBypassed(Function &F,
                                                 const DominatorTree &DT) {
  DenseSet<const BasicBlock *> Found;
  for (BasicBlock &Join : F)
    if (DT.isReachableFromEntry(&Join) && !onlyReturns(Join))
      for (BasicBlock *From : predecessors(&Join))
        for (DomTreeNode *N = DT[From]; N && N != DT[&Join]->getIDom();
             N = N->getIDom())
          Found.insert(N->getBlock());
  return Found;
}

/// Whether many loads from the arguments lie between \p At and the next
/// barrier. ptxas would wait for those ahead of a branch before it started
/// these.
static bool isAmidLoads(Instruction &At) {
  constexpr unsigned MaxAhead = 2;
  unsigned Ahead = 0;
  SmallSetVector<Instruction *, 8> Starts;
  Starts.insert(&At);
  for (unsigned N = 0; N != Starts.size(); ++N)
    for (Instruction *I = Starts[N]; I && canTestAcross(*I);
         I = I->getNextNode()) {
      if (auto *Load = dyn_cast<LoadInst>(I))
        Ahead +=
            isa<Argument>(getUnderlyingObject(Load->getPointerOperand(), 0));
      if (I->isTerminator())
        for (BasicBlock *Next : successors(I))
          Starts.insert(&Next->front());
    }
  return Ahead > MaxAhead;
}

/// What is loaded before \p At stays in registers that a later loop may need.
static bool crowdsLoop(Instruction &At, const ProofContext &Ctx) {
  return fillsItsStep(*At.getFunction()) && any_of(Ctx.loops(), [&](Loop *L) {
           return Ctx.dominators().dominates(&At, L->getHeader());
         });
}

Instruction *smemguard::findFork(Function &F, ArrayRef<Group> Groups,
                                 const ProofContext &Ctx, ArmSplitter &Arms) {
  const DominatorTree &DT = Ctx.dominators();
  Instruction *First = Groups.front().front().A.I, *At = First;
  for (const Group &G : Groups)
    At = DT.findNearestCommonDominator(At, G.front().A.I);
  DenseSet<const BasicBlock *> Bypassed = findBypassed(F, DT);
  while (Bypassed.contains(At->getParent()))
    At = DT[At->getParent()]->getIDom()->getBlock()->getTerminator();

  // ptxas serialises wgmma across a branch.
  if (usesWarpgroups(F) || isAmidLoads(*At) || crowdsLoop(*At, Ctx))
    return &F.getEntryBlock().front();
  if (At->isTerminator() &&
      First->getParent()->getSinglePredecessor() == At->getParent())
    if (BranchInst *Between = Arms.splitBefore(*First))
      return Between;
  return At;
}
