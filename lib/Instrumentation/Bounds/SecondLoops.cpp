//===- SecondLoops.cpp - The copy that runs if a loop's test fails --------===//
//
// For `for (i = 0; i < count; ++i) sum += table[row][i]`, with `count` and
// `row` read from memory, the test in the loop first goes in as any other:
//
//   %passed = row * 64 + count <= 4096
//   loop:    br (and (not %passed), (fails row * 64 + i)), label %report, ...
//
// Then the loop is unswitched, which leaves one with no test and a checked
// copy. In that order, whatever later tests need of the loop's values is
// already a use in the IR, and gets its phi at the loop's exit.
//
//===----------------------------------------------------------------------===//

#include "SecondLoops.h"
#include "SecondBody.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace smemguard;

std::vector<TestedLoop>
smemguard::emitLoopTests(ArrayRef<LoopTest> Tests,
                         MutableArrayRef<Group> Groups) {
  std::vector<TestedLoop> Loops;
  for (const LoopTest &T : Tests) {
    BasicBlock *Header = T.L->getHeader();
    Instruction *Jump =
        SplitBlockPredecessors(Header, T.L->getLoopPredecessor(), ".test")
            ->getTerminator();
    Value *IsSafe = T.Test.emit(*Jump);
    IRBuilder<> B(Jump);
    for (auto [Switch, Is] : T.On)
      IsSafe = B.CreateSelect(Switch, Is ? IsSafe : B.getTrue(),
                              Is ? B.getTrue() : IsSafe);
    // An instruction, even if the test is a constant.
    auto *Passed = new FreezeInst(IsSafe, "", Jump->getIterator());
    Loops.push_back({Header, Passed});
    for (Group &G : Groups)
      if (T.L->contains(G.front().A.I) && isCoveredAtLoop(G))
        G.front().A.Guards.push_back(
            {Passed, CmpInst::ICMP_EQ,
             ConstantInt::getFalse(Passed->getType())});
  }
  return Loops;
}

/// ptxas would unroll again what LLVM has unrolled. Where threads differ in
/// their counts, the warp then runs a remainder for each of its factors.
static void unrollOnlyOnce(Loop &L) {
  LLVMContext &Ctx = L.getHeader()->getContext();
  MDNode *Done =
      MDNode::get(Ctx, MDString::get(Ctx, "llvm.loop.unroll.disable"));
  L.setLoopID(makePostTransformationMetadata(
      Ctx, L.getLoopID(), {},
      MDNode::get(
          Ctx, {MDString::get(Ctx, "llvm.loop.unroll.followup_all"), Done})));
}

void smemguard::duplicateLoops(Function &F, ArrayRef<TestedLoop> Loops) {
  if (Loops.empty())
    return;
  DominatorTree DT(F);
  LoopInfo LI(DT);
  for (const TestedLoop &T : Loops)
    formLCSSA(*LI.getLoopFor(T.Header), DT, &LI, nullptr);

  for (auto [Header, Passed] : Loops) {
    Loop &L = *LI.getLoopFor(Header);
    Passed->replaceUsesWithIf(
        ConstantInt::getFalse(F.getContext()),
        [&](Use &U) { return !L.contains(cast<Instruction>(U.getUser())); });
    ValueToValueMapTy Map;
    Map[Passed] = ConstantInt::getFalse(F.getContext());
    makeCheckedCopy(L.getBlocks(), &L, Map);
    unrollOnlyOnce(L);
    SmallVector<BasicBlock *> Exits;
    L.getUniqueExitBlocks(Exits);
    for (BasicBlock *Exit : Exits)
      for (PHINode &Phi : Exit->phis())
        for (unsigned N : seq(Phi.getNumIncomingValues()))
          if (BasicBlock *From = Phi.getIncomingBlock(N); L.contains(From)) {
            Value *In = Phi.getIncomingValue(N), *Copy = Map.lookup(In);
            Phi.addIncoming(Copy ? Copy : In, cast<BasicBlock>(Map[From]));
          }

    Passed->replaceAllUsesWith(ConstantInt::getTrue(F.getContext()));
    Instruction *Jump = L.getLoopPredecessor()->getTerminator();
    IRBuilder<>(Jump).CreateCondBr(
        Passed, Header, cast<BasicBlock>(Map[Header]),
        MDBuilder(F.getContext()).createLikelyBranchWeights());
    Jump->eraseFromParent();
  }
}
