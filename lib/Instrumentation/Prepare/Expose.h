//===- Expose.h - Bring addresses into the open -----------------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_PREPARE_EXPOSE_H
#define SMEMGUARD_INSTRUMENTATION_PREPARE_EXPOSE_H

#include "smemguard/Analysis/Analyses.h"
#include "llvm/IR/PassManager.h"

namespace smemguard {

/// Rewrites code so that Origins can follow it: stack slots become values,
/// exported functions get private copies for the callers in this module, and
/// unoptimised libraries are inlined. Returns the functions that need no checks
/// and were left alone.
FunctionSet exposeAddresses(llvm::Module &M, llvm::ModuleAnalysisManager &AM);

/// Moves out of inline PTX the additions that make an address of two operands.
void hoistInlineSums(llvm::Function &F);
/// Says how large the bit fields and masks that inline PTX makes can be.
void boundBitFields(llvm::Function &F);

/// Copies each recursive function for the arrays that it is called with.
void specialiseRecursion(llvm::Module &M, llvm::ModuleAnalysisManager &AM);

/// Gives \p F one read of each of the launch's registers, at its entry, so that
/// the prover sees one value for each. Returns those reads.
llvm::SmallVector<llvm::Instruction *, 16> gatherRegisters(llvm::Function &F);

/// Whether the blocks of \p F may stand twice in one function.
bool canDuplicateBody(const llvm::Function &F);

/// A copy of \p F that only this module can call.
llvm::Function &privateCopy(llvm::Function &F);

} // namespace smemguard

#endif
