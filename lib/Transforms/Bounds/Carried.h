//===- Carried.h - The registers that a loop cannot do without --*- C++ -*-===//

#ifndef SMEMGUARD_TRANSFORMS_BOUNDS_CARRIED_H
#define SMEMGUARD_TRANSFORMS_BOUNDS_CARRIED_H

#include "llvm/Analysis/LoopInfo.h"

namespace smemguard {

/// The most registers in which a loop of \p F carries data from turn to turn.
/// No order of the instructions does without them, so ptxas takes at least as
/// many unless it is limited.
unsigned carriedRegisters(const llvm::Function &F, const llvm::LoopInfo &LI);

} // namespace smemguard

#endif
