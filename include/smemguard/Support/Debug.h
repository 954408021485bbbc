//===- Debug.h - LLVM_DEBUG and STATISTIC under a release LLVM --*- C++ -*-===//
//
// Distributions build LLVM without -debug-only and -stats. A plugin that has
// assertions offers -smemguard-debug=TYPE and -smemguard-stats in their stead.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_SUPPORT_DEBUG_H
#define SMEMGUARD_SUPPORT_DEBUG_H

#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"

namespace smemguard {

/// Under -smemguard-stats, prints the counts since the last call.
void printStatistics();

} // namespace smemguard

#endif
