//===- BadAccess.h - An access that is certain to go wrong ------*- C++ -*-===//

#ifndef SMEMGUARD_CHECKERS_BADACCESS_H
#define SMEMGUARD_CHECKERS_BADACCESS_H

#include "Verifier.h"

namespace smemguard {

struct BadAccess {
  enum Kind { PastEnd, BeforeStart, Misaligned, Subobject };
  Kind K;
  const Access *What;
  Datum Address;
  uint64_t Bytes;
  SourceLoc Loc;
  /// The call that led to Loc, if that is outside the kernel's own body.
  SourceLoc Caller;
  Thread By;
  unsigned BarriersPassed = 0;
  /// For Subobject: the subscript, and the length that it should be under.
  int64_t Index = 0;
  uint64_t Length = 0;
};

/// How far the threads of a block go into one variable.
struct Extent {
  uint64_t Bytes = 0;
  /// The threads that were run to find out.
  uint64_t Threads = 0;
  /// Some threads or offsets were not seen.
  bool AtLeast = false;
  /// Some code was not seen.
  bool SkippedCode = false;
};

/// \p Launch is null if the access is bad in every launch.
Finding describeAccess(const BadAccess &Bad, const Extent &Needed,
                       const LaunchFact *Launch);
Finding describeBlockIndex(const BadAccess &Bad, const LaunchFact *Launch);
Finding describeLaunchSize(const BadAccess &Bad, const Extent &Needed,
                           const LaunchFact &Launch,
                           const llvm::Function &Kernel);

} // namespace smemguard

#endif
