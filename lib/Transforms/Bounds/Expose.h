//===- Expose.h - Bring addresses into the open -----------------*- C++ -*-===//

#ifndef SMEMGUARD_TRANSFORMS_BOUNDS_EXPOSE_H
#define SMEMGUARD_TRANSFORMS_BOUNDS_EXPOSE_H

#include "llvm/IR/PassManager.h"

namespace smemguard {

/// Rewrites unoptimised code so that Origins can follow it: stack slots become
/// values, calls that pass addresses inside objects or to a library are
/// inlined, and exported functions get private copies for the callers in this
/// module.
void exposeAddresses(llvm::Module &M, llvm::FunctionAnalysisManager &FAM);

/// Whether the body of \p F still compiles when it stands twice in a function.
bool canDuplicateBody(const llvm::Function &F);

} // namespace smemguard

#endif
