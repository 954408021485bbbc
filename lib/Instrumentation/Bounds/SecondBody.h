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
/// Copies \p Blocks, and keeps the optimiser from unrolling the \p Loops among
/// the copies.
llvm::SmallVector<llvm::BasicBlock *>
makeCheckedCopy(llvm::ArrayRef<llvm::BasicBlock *> Blocks,
                llvm::ArrayRef<llvm::Loop *> Loops,
                llvm::ValueToValueMapTy &Map);
/// Makes \p F print a line the first time that it takes that copy.
void announceFallback(llvm::Function &F, llvm::StringRef Test);

} // namespace smemguard

#endif
