//===- Fork.h - Where a function's two bodies part --------------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_BOUNDS_FORK_H
#define SMEMGUARD_INSTRUMENTATION_BOUNDS_FORK_H

#include "Arms.h"
#include "smemguard/Analysis/Proof/Context.h"

namespace smemguard {

/// Where to branch on the entry test of \p F: a place before all of \p Groups,
/// after which threads meet no others but those that passed it too.
llvm::Instruction *findFork(llvm::Function &F, llvm::ArrayRef<Group> Groups,
                            const ProofContext &Ctx, ArmSplitter &Arms);

} // namespace smemguard

#endif
