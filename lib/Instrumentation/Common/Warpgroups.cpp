//===- Warpgroups.cpp - Tests that leave wgmma asynchronous ---------------===//

#include "Warpgroups.h"
#include "smemguard/Analysis/Sync/Sync.h"
#include "smemguard/IR/InlineAsm.h"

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
