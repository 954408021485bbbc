//===- Unaffected.h - Kernels that cannot reach shared memory ---*- C++ -*-===//

#ifndef SMEMGUARD_ANALYSIS_UNAFFECTED_H
#define SMEMGUARD_ANALYSIS_UNAFFECTED_H

#include "smemguard/Analysis/SharedVariables.h"
#include "llvm/ADT/SetVector.h"

namespace smemguard {

using FunctionSet = llvm::SetVector<llvm::Function *>;

/// Those kernels, and all that they may call. No instrumentation touches them.
FunctionSet unaffectedFunctions(llvm::Module &M, const SharedVariables &Vars);

} // namespace smemguard

#endif
