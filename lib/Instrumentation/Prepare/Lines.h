//===- Lines.h - Keep each access at its line -------------------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_PREPARE_LINES_H
#define SMEMGUARD_INSTRUMENTATION_PREPARE_LINES_H

#include "smemguard/Analysis/Memory/Origins.h"
#include "llvm/IR/PassManager.h"

namespace smemguard {

/// Prepares \p F for optimisation, after which dropPins() must be run.
void keepLines(llvm::Function &F, const Origins &Where,
               llvm::FunctionAnalysisManager &FAM);
/// Returns whether there were any.
bool dropPins(llvm::Module &M);

/// 0 unless \p V is an instruction that has a line, and is no phi.
unsigned lineOf(const llvm::Value *V);
/// Lets originalPlace() answer for \p I after optimisation.
void noteLine(llvm::Instruction &I);
/// Where \p A was written, also if the optimiser has since dropped its
/// location.
SourceChain originalPlace(const Access &A, const Origins &Where);

/// Lets sourceBytes() answer for the pieces that \p I may be split into.
void noteSourceBytes(llvm::Instruction &I);
/// If \p I is, or was split from, a small copy, the bytes of that; or else 0.
uint64_t sourceBytes(const llvm::Instruction &I);

} // namespace smemguard

#endif
