//===- Warpgroups.cpp - Tests that leave wgmma asynchronous ---------------===//

#include "Warpgroups.h"
#include "smemguard/Analysis/Accesses.h"
#include "smemguard/Support/InlineAsm.h"

using namespace llvm;

void smemguard::restoreFences(Function &F,
                              const DenseSet<const BasicBlock *> &Old) {
  for (BasicBlock &Block : F) {
    if (Old.contains(&Block))
      continue;
    auto First = find_if(Block, [](const Instruction &I) {
      return isWarpgroupFence(I) || isWarpgroupMultiply(I) ||
             isWarpgroupCommit(I);
    });
    if (First == Block.end() || isWarpgroupFence(*First))
      continue;
    IRBuilder<> B(&*First);
    emitPTX(B, "wgmma.fence.sync.aligned;", "~{memory}")->setConvergent();
  }
}
