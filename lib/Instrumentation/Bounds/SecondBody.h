//===- SecondBody.h - What runs if the entry test fails ---------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_BOUNDS_SECONDBODY_H
#define SMEMGUARD_INSTRUMENTATION_BOUNDS_SECONDBODY_H

#include "Arms.h"
#include "EntryTest.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace smemguard {

/// Copies as much of \p F as holds \p Groups, behind \p Test, and points them
/// at the copy. Returns its first block.
llvm::BasicBlock &duplicateBody(llvm::Function &F, const EntryTest &Test,
                                const ProofContext &Ctx,
                                llvm::MutableArrayRef<Group> Groups,
                                ArmSplitter &Arms);
/// Copies \p Blocks, and keeps the optimiser from unrolling the \p Loops among
/// the copies.
llvm::SmallVector<llvm::BasicBlock *>
makeCheckedCopy(llvm::ArrayRef<llvm::BasicBlock *> Blocks,
                llvm::ArrayRef<llvm::Loop *> Loops,
                llvm::ValueToValueMapTy &Map);
/// Makes \p Checked print a line the first time that it runs.
void announceFallback(llvm::BasicBlock &Checked, llvm::StringRef Test);

} // namespace smemguard

#endif
