//===- SecondBody.h - What runs if the entry test fails ---------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_BOUNDS_SECONDBODY_H
#define SMEMGUARD_INSTRUMENTATION_BOUNDS_SECONDBODY_H

#include "EntryTest.h"
#include "PlaceTests.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace smemguard {

/// Copies the body of \p F behind \p Test, and points \p Groups at the copy.
void duplicateBody(llvm::Function &F, const EntryTest &Test,
                   const llvm::LoopInfo &LI,
                   llvm::MutableArrayRef<Group> Groups);
/// Keeps the optimiser from unrolling the copy of \p L.
void keepCopyRolled(const llvm::Loop &L, llvm::ValueToValueMapTy &Copies);
/// Makes \p F print a line the first time that it takes that copy.
void announceFallback(llvm::Function &F, llvm::StringRef Test);

} // namespace smemguard

#endif
