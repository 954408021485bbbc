//===- BoundsSite.h - A site and its verdicts -------------------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_BOUNDS_BOUNDSSITE_H
#define SMEMGUARD_INSTRUMENTATION_BOUNDS_BOUNDSSITE_H

#include "Instrumentation/Common/Site.h"

namespace smemguard {

enum class Verdict {
  Proved,
  /// Safe whenever the kernel's entry test passes.
  AtEntry,
  /// Safe whenever the test before its loop passes.
  AtLoop,
  InPlace,
};

struct BoundsSite : Site {
  explicit BoundsSite(Site S) : Site(std::move(S)) {}

  Verdict Range = Verdict::InPlace;
  Verdict Alignment = Verdict::InPlace;
  /// No offset is farther from 0; and the same once the entry test has passed.
  uint64_t Reach = UINT64_MAX, ReachIfPassed = UINT64_MAX;
  /// Whether this stands for the test of another site's Rank, and no more.
  bool IsRank = false;
  /// Sites with the same Family have the same Bytes, and offsets that differ as
  /// their Distances do.
  unsigned Family = 0;
  int64_t Distance = 0;

  /// The values that decide whether it is in range; some may be null.
  std::array<llvm::Value *, 5> inputs() const {
    return {At.Offset, Bytes, Size, Part.Start, Part.End};
  }
  /// Visits each value that its test or its report uses.
  void forEachValue(llvm::function_ref<void(llvm::Value *&)> Visit) {
    llvm::SmallVector<llvm::Value **, 16> All = {
        &A.Address,  &At.Id,    &At.Offset,        &Bytes,
        &Size,       &Position, &Period,           &Rank,
        &Part.Start, &Part.End, &Part.StartBefore, &Part.EndAfter};
    for (Guard &When : A.Guards)
      All.append({&When.Operand, &When.Against});
    for (llvm::Value **V : All)
      if (*V)
        Visit(*V);
  }
  Verdict verdict() const { return std::max(Range, Alignment); }
};

} // namespace smemguard

#endif
