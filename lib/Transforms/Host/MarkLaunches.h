//===- MarkLaunches.h - Tells the runtime each launch's line ----*- C++ -*-===//

#ifndef SMEMGUARD_TRANSFORMS_HOST_MARKLAUNCHES_H
#define SMEMGUARD_TRANSFORMS_HOST_MARKLAUNCHES_H

#include "llvm/IR/Module.h"

namespace smemguard {

/// \p Wrapped are the CUDA calls that the runtime stands in for.
void markLaunches(llvm::Module &M, llvm::ArrayRef<llvm::Function *> Wrapped);

} // namespace smemguard

#endif
