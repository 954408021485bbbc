//===- PtxasOptions.h - What ptxas will be told -----------------*- C++ -*-===//

#ifndef SMEMGUARD_TRANSFORMS_BOUNDS_PTXASOPTIONS_H
#define SMEMGUARD_TRANSFORMS_BOUNDS_PTXASOPTIONS_H

#include "Limits.h"

namespace smemguard {

/// The most registers that ptxas will give code with no limit of its own.
struct PtxasLimits {
  unsigned Kernel = MostRegisters, Function = MostRegisters;

  /// What the user gave Clang after -Xcuda-ptxas.
  static PtxasLimits fromDriver();
};

} // namespace smemguard

#endif
