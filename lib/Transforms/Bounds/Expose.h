//===- Expose.h - Bring addresses into the open -----------------*- C++ -*-===//

#ifndef SMEMGUARD_TRANSFORMS_BOUNDS_EXPOSE_H
#define SMEMGUARD_TRANSFORMS_BOUNDS_EXPOSE_H

#include "smemguard/Analysis/Unaffected.h"
#include "llvm/IR/PassManager.h"

namespace smemguard {

/// Rewrites code so that Origins can follow it: stack slots become values,
/// exported functions get private copies for the callers in this module, and
/// unoptimised libraries are inlined. Returns the functions that need no checks
/// and were left alone.
FunctionSet exposeAddresses(llvm::Module &M,
                            llvm::FunctionAnalysisManager &FAM);

/// Moves out of inline PTX the additions that make an address of two operands.
void hoistInlineSums(llvm::Function &F);

/// Copies each recursive function for the arrays that it is called with.
void specialiseRecursion(llvm::Module &M);

/// A copy of \p F that only this module can call.
llvm::Function &privateCopy(llvm::Function &F);

} // namespace smemguard

#endif
