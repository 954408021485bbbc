//===- ShortLaunch.h - A launch that is short whatever the sizes *- C++ -*-===//

#ifndef SMEMGUARD_CHECKERS_SHORTLAUNCH_H
#define SMEMGUARD_CHECKERS_SHORTLAUNCH_H

#include "BadAccess.h"
#include "Samples.h"

namespace smemguard {

/// What a block does with one set of sizes.
struct Trial {
  Sample Sizes;
  /// The bytes that it was seen to use, of the memory that is overrun.
  uint64_t Needed = 0;
  bool Unfinished = false;
  /// Of its thread, only the indices may be used.
  std::optional<BadAccess> Bad;
};

/// Every one of \p Trials has a bad access. \p HasFormula is set if the need is
/// given in the host's variables.
Finding describeShortLaunch(Verifier &V, const Root &R,
                            const LaunchFact &Launch,
                            llvm::ArrayRef<Trial> Trials, bool &HasFormula);

} // namespace smemguard

#endif
