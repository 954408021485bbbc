//===- Outline.h - Makes a function of a kernel's checked body --*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_BOUNDS_OUTLINE_H
#define SMEMGUARD_INSTRUMENTATION_BOUNDS_OUTLINE_H

#include "llvm/IR/BasicBlock.h"

namespace smemguard {

/// Whether the kernels of \p M can take one more call.
bool mayOutline(llvm::Module &M);

/// Moves \p Blocks, which their first one dominates, into a function that never
/// returns. Leaves them where that would cost the kernel something.
void outlineBody(llvm::ArrayRef<llvm::BasicBlock *> Blocks);

} // namespace smemguard

#endif
