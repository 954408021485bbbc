//===- Warpgroups.h - Tests that leave wgmma asynchronous -------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_COMMON_WARPGROUPS_H
#define SMEMGUARD_INSTRUMENTATION_COMMON_WARPGROUPS_H

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Function.h"

namespace smemguard {

/// ptxas serialises a function's wgmma if a branch parts one from its fence.
/// So this repeats the fence in each block of \p F that is not in \p Old.
void restoreFences(llvm::Function &F,
                   const llvm::DenseSet<const llvm::BasicBlock *> &Old);

/// The blocks of \p F that can run after a setmaxnreg.dec.
llvm::SmallPtrSet<const llvm::BasicBlock *, 8>
afterGivingUpRegisters(const llvm::Function &F);

/// For each block, one that stands for the last wgmma before it: the header of
/// its outermost loop, or the first block that has one outside any loop.
llvm::DenseMap<const llvm::BasicBlock *, const llvm::BasicBlock *>
findPipelines(llvm::Function &F);

} // namespace smemguard

#endif
