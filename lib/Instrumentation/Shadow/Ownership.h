//===- Ownership.h - Bytes that only one thread touches ---------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_SHADOW_OWNERSHIP_H
#define SMEMGUARD_INSTRUMENTATION_SHADOW_OWNERSHIP_H

#include "Events.h"

namespace smemguard {

/// The most threads that a block of one dimension can have for no two of them
/// to meet in \p Accesses, whatever their data; 0 if that is not proved for a
/// warp.
unsigned mostThreadsApart(llvm::ArrayRef<const DataAccess *> Accesses);

} // namespace smemguard

#endif
