//===- Waits.h - Code that waits for other blocks ---------------*- C++ -*-===//

#ifndef SMEMGUARD_TRANSFORMS_BOUNDS_WAITS_H
#define SMEMGUARD_TRANSFORMS_BOUNDS_WAITS_H

#include "smemguard/Analysis/Origins.h"

namespace smemguard {

/// Whether \p F may read one place outside shared memory over and over, as it
/// must to wait at a barrier of its own making.
bool mayPoll(llvm::Function &F, const Origins &Where);

} // namespace smemguard

#endif
