//===- Assume.h - What an entry test takes to be small ----------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_BOUNDS_ASSUME_H
#define SMEMGUARD_INSTRUMENTATION_BOUNDS_ASSUME_H

#include "SiteProver.h"

namespace smemguard {

/// Ranges for the uniform values that the offsets of \p Sites depend on, such
/// that arithmetic on them does not wrap. \p Plain assumes nothing. Within a
/// loop, \p Outer is its like for the whole function.
Assumptions assumeSmall(llvm::ArrayRef<BoundsSite *> Sites, Prover &Plain,
                        Prover *Outer);

} // namespace smemguard

#endif
