//===- SecondBody.h - What runs if the entry test fails ---------*- C++ -*-===//

#ifndef SMEMGUARD_TRANSFORMS_BOUNDS_SECONDBODY_H
#define SMEMGUARD_TRANSFORMS_BOUNDS_SECONDBODY_H

#include "Checks.h"
#include "EntryTest.h"

namespace smemguard {

/// Whether the body of \p F still compiles when it stands twice in a function.
bool canDuplicateBody(const llvm::Function &F);

/// Copies the body of \p F behind \p Test, and points \p Groups at the copy.
void duplicateBody(llvm::Function &F, const EntryTest &Test, llvm::LoopInfo &LI,
                   llvm::MutableArrayRef<Group> Groups);

} // namespace smemguard

#endif
