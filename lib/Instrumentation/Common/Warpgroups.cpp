//===- Warpgroups.cpp - Tests that leave wgmma asynchronous ---------------===//

#include "Warpgroups.h"
#include "smemguard/Analysis/Sync/Sync.h"
#include "smemguard/IR/InlineAsm.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

void smemguard::restoreFences(Function &F,
                              const DenseSet<const BasicBlock *> &Old) {
  for (BasicBlock &Block : F) {
    if (Old.contains(&Block))
      continue;
    auto First = find_if(Block, [](const Instruction &I) {
      return anySync(I, Sync::Orders | Sync::Starts | Sync::Commits,
                     Sync::Multiply);
    });
    if (First == Block.end() || anySync(*First, Sync::Orders, Sync::Multiply))
      continue;
    IRBuilder<> B(&*First);
    emitPTX(B, "wgmma.fence.sync.aligned;", "~{memory}")->setConvergent();
  }
}

SmallPtrSet<const BasicBlock *, 8>
smemguard::afterGivingUpRegisters(const Function &F) {
  SmallVector<const BasicBlock *> Work;
  for (const Instruction &I : instructions(F))
    if (hasOpcode(I, {"setmaxnreg.dec"}))
      Work.push_back(I.getParent());
  SmallPtrSet<const BasicBlock *, 8> Found;
  while (!Work.empty())
    if (const BasicBlock *Block = Work.pop_back_val();
        Found.insert(Block).second)
      append_range(Work, successors(Block));
  return Found;
}

DenseMap<const BasicBlock *, const BasicBlock *>
smemguard::findPipelines(Function &F) {
  auto Multiplies = [](const BasicBlock *Block) {
    return any_of(*Block, [](const Instruction &I) {
      return anySync(I, Sync::Starts, Sync::Multiply);
    });
  };
  DominatorTree Tree(F);
  LoopInfo Loops(Tree);
  DenseMap<const BasicBlock *, const BasicBlock *> Found;
  for (const DomTreeNode *Node : depth_first(Tree.getRootNode())) {
    const BasicBlock *Block = Node->getBlock();
    const BasicBlock *Before =
        Node->getIDom() ? Found.lookup(Node->getIDom()->getBlock()) : nullptr;
    const Loop *L = Loops.getLoopFor(Block);
    bool Starts = L ? L->isOutermost() && L->getHeader() == Block &&
                          any_of(L->blocks(), Multiplies)
                    : !Before && Multiplies(Block);
    Found[Block] = Starts ? Block : Before;
  }
  return Found;
}
