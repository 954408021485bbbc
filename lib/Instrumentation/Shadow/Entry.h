//===- Entry.h - Chooses the body that a block runs -------------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_SHADOW_ENTRY_H
#define SMEMGUARD_INSTRUMENTATION_SHADOW_ENTRY_H

#include "Pattern.h"
#include "ShadowCode.h"

namespace smemguard {

/// Has the blocks that get a shadow run \p Checked, a copy of the kernel that
/// has its checks. \p Pattern may be null.
void emitEntry(KernelShadow &K, llvm::Function &Checked,
               llvm::ArrayRef<const SharedVariable *> Variables,
               AccessPattern *Pattern);

} // namespace smemguard

#endif
