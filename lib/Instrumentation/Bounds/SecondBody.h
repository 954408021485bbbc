//===- SecondBody.h - What runs if the entry test fails ---------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_BOUNDS_SECONDBODY_H
#define SMEMGUARD_INSTRUMENTATION_BOUNDS_SECONDBODY_H

#include "EntryTest.h"
#include "PlaceTests.h"

namespace smemguard {

/// Copies the body of \p F behind \p Test, and points \p Groups at the copy.
void duplicateBody(llvm::Function &F, const EntryTest &Test,
                   const llvm::LoopInfo &LI,
                   llvm::MutableArrayRef<Group> Groups);

} // namespace smemguard

#endif
