//===- Interval.h - Arithmetic on ranges of whole numbers -------*- C++ -*-===//

#ifndef SMEMGUARD_ANALYSIS_PROOF_INTERVAL_H
#define SMEMGUARD_ANALYSIS_PROOF_INTERVAL_H

#include "llvm/IR/ConstantRange.h"
#include <algorithm>

namespace smemguard {

/// A range of mathematical integers. Nothing wraps: an end past 2^100 stands
/// for no bound, and stays that way.
struct Interval {
  __extension__ using Number = __int128;
  static constexpr Number Unbounded = Number(1) << 100;
  Number Low = -Unbounded, High = Unbounded;

  static Interval exactly(Number N) { return {N, N}; }
  /// Of the values read as signed. An empty range is of code that never runs.
  static Interval of(const llvm::ConstantRange &R) {
    if (R.isEmptySet())
      return exactly(0);
    return {R.getSignedMin().getSExtValue(), R.getSignedMax().getSExtValue()};
  }

  bool fitsSigned(unsigned Bits) const {
    Number Half = Number(1) << (Bits - 1);
    return Low >= -Half && High < Half;
  }
  bool isBounded() const { return fitsSigned(100); }

  Interval operator-() const { return {-High, -Low}; }
  Interval operator+(Interval R) const {
    return isBounded() && R.isBounded() ? Interval{Low + R.Low, High + R.High}
                                        : Interval{};
  }
  Interval operator*(Interval R) const {
    Number P[4];
    if (!isBounded() || !R.isBounded() ||
        __builtin_mul_overflow(Low, R.Low, &P[0]) ||
        __builtin_mul_overflow(Low, R.High, &P[1]) ||
        __builtin_mul_overflow(High, R.Low, &P[2]) ||
        __builtin_mul_overflow(High, R.High, &P[3]))
      return {};
    Interval Product{*std::min_element(P, P + 4), *std::max_element(P, P + 4)};
    return Product.isBounded() ? Product : Interval{};
  }
};

} // namespace smemguard

#endif
