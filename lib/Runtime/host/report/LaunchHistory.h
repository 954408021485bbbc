//===- LaunchHistory.h - The recent launches of each kernel -----*- C++ -*-===//
//
// A faulting thread knows its launch's sizes, but not its line, nor, inside a
// function that was not inlined, its kernel. Both are found here by the sizes.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_RUNTIME_HOST_REPORT_LAUNCHHISTORY_H
#define SMEMGUARD_RUNTIME_HOST_REPORT_LAUNCHHISTORY_H

#include "../launch/Kernels.h"

namespace smemguard::rt {

struct PlacedLaunch : Launch {
  /// Never freed. File is null if the launch's line is not known.
  abi::LaunchSite Site;
};

/// \p L, at the line that this thread is running.
PlacedLaunch place(const Launch &L);

Setting latestOptIn(const Kernel &K);

struct MatchingLaunches {
  static constexpr unsigned Most = 4;
  /// The latest first.
  PlacedLaunch Launches[Most];
  unsigned Count;
};

/// The launches in a context that could have led to \p F.
MatchingLaunches matchLaunches(unsigned long long ContextId,
                               const abi::Tables &T, const abi::Fault &F);

} // namespace smemguard::rt

#endif
