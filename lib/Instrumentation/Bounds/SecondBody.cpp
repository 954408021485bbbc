//===- SecondBody.cpp - The copy that runs if the entry test fails --------===//

#include "SecondBody.h"
#include "Fork.h"
#include "smemguard/IR/InlineAsm.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace smemguard;

/// The copy is for faulty launches, so it had better be small than fast. But an
/// array on the stack gets into registers only if both copies are unrolled.
static void keepCopyRolled(const Loop &L, ValueToValueMapTy &Copies) {
  Function &F = *L.getHeader()->getParent();
  StringRef Hint = isa<AllocaInst>(F.getEntryBlock().front())
                       ? "llvm.loop.unroll.runtime.disable"
                       : "llvm.loop.unroll.disable";
  MDNode *Id = makePostTransformationMetadata(
      F.getContext(), L.getLoopID(), {"llvm.loop.unroll."},
      MDNode::get(F.getContext(), MDString::get(F.getContext(), Hint)));
  for (BasicBlock *From : predecessors(L.getHeader()))
    if (L.contains(From))
      cast<BasicBlock>(Copies[From])
          ->getTerminator()
          ->setMetadata(LLVMContext::MD_loop, Id);
}

SmallVector<BasicBlock *>
smemguard::makeCheckedCopy(ArrayRef<BasicBlock *> Blocks,
                           ArrayRef<Loop *> Loops, ValueToValueMapTy &Map) {
  SmallVector<BasicBlock *> Copies;
  for (BasicBlock *Block : Blocks)
    Map[Block] = Copies.emplace_back(
        CloneBasicBlock(Block, Map, ".checked", Block->getParent()));
  remapInstructionsInBlocks(Copies, Map);
  for (Loop *L : Loops)
    keepCopyRolled(*L, Map);
  return Copies;
}

BasicBlock &smemguard::duplicateBody(Function &F, const EntryTest &Test,
                                     const ProofContext &Ctx,
                                     MutableArrayRef<Group> Groups,
                                     ArmSplitter &Arms) {
  // The test is computed from the code as the prover saw it.
  BasicBlock *Fork = BasicBlock::Create(F.getContext(), "smemguard.test", &F);
  Instruction *Jump = new UnreachableInst(F.getContext(), Fork);
  Value *Passes = Test.emit(*Jump);

  Instruction *At = findFork(F, Groups, Ctx, Arms);
  Arms.update(Groups);
  BasicBlock *Shared = At->getParent();
  BasicBlock *Fast = Shared->splitBasicBlock(At, "smemguard.fast");
  Shared->getTerminator()->setSuccessor(0, Fork);
  Fork->moveAfter(Shared);
  if (Shared->isEntryBlock())
    for (Instruction &I : make_early_inc_range(*Fast))
      if (auto *Slot = dyn_cast<AllocaInst>(&I);
          Slot && isa<Constant>(Slot->getArraySize()))
        Slot->moveBefore(Shared->getTerminator()->getIterator());

  DenseSet<BasicBlock *> After(from_range, depth_first(Fast));
  ValueToValueMapTy Map;
  SmallVector<BasicBlock *> Copies = makeCheckedCopy(
      filter_to_vector(make_pointer_range(F),
                       [&](BasicBlock *B) { return After.contains(B); }),
      filter_to_vector(Ctx.loops().getLoopsInPreorder(),
                       [&](Loop *L) { return After.contains(L->getHeader()); }),
      Map);
  auto *Checked = cast<BasicBlock>(Map[Fast]);

  // What the optimiser finds in both bodies it would hoist or sink, and the
  // fast one would no longer be the code that the stock compiler makes.
  auto PutFence = [&](Instruction &Before) {
    IRBuilder<> B(&Before);
    emitPTX(B, "")->addFnAttr(Attribute::NoMerge);
  };
  PutFence(Checked->front());
  for (BasicBlock *Block : Copies)
    if (isa<ReturnInst>(Block->getTerminator()))
      PutFence(Block->back());

  IRBuilder<>(Jump).CreateCondBr(
      Passes, Fast, Checked,
      MDBuilder(F.getContext()).createLikelyBranchWeights());
  Jump->eraseFromParent();

  for (Group &G : Groups)
    for (BoundsSite &S : G) {
      S.A.I = cast<Instruction>(Map[S.A.I]);
      S.forEachValue([&](Value *&V) {
        if (Value *Copy = Map.lookup(V))
          V = Copy;
      });
    }
  return *Checked;
}
