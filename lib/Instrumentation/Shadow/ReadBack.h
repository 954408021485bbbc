//===- ReadBack.h - Checks scattered stores by their values -----*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_SHADOW_READBACK_H
#define SMEMGUARD_INSTRUMENTATION_SHADOW_READBACK_H

#include "AccessList.h"

namespace smemguard {

/// Sets IsReadBack where it can. Not for a kernel whose blocks repeat whole,
/// which must learn of threads that store the same value in one place.
void planReadBack(Body &Kernel, llvm::ArrayRef<Interval> Intervals,
                  const KernelShadow &K);
void readBack(Body &Of, ShadowCode &B, AccessList &List);

} // namespace smemguard

#endif
