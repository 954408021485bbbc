//===- Possible.h - Accesses that data only switches on or off --*- C++ -*-===//
//
// In `if (a > b) keys[i] = b`, data decides whether there is a write, but not
// where. A block that is to stand for others is checked as if there always was
// one. If that would race, nothing is reported, but the block stands for none.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_INSTRUMENTATION_SHADOW_POSSIBLE_H
#define SMEMGUARD_INSTRUMENTATION_SHADOW_POSSIBLE_H

#include "ShadowCode.h"
#include "Slicer.h"
#include "llvm/IR/Dominators.h"

namespace smemguard {

/// A block that the inputs decide and that comes before each run of \p A, with
/// no synchronisation between them. Null if there is none, or if data has a say
/// in the address.
llvm::BasicBlock *forkBefore(const DataAccess &A, const Body &Of,
                             const Slicer &Slice,
                             const llvm::DominatorTree &Tree);

/// Tells the runtime of each access that has a Fork, at that branch.
void checkPossible(Body &Of, ShadowCode &B);

} // namespace smemguard

#endif
