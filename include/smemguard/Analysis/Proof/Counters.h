//===- Counters.h - Counters that start again or stop -----------*- C++ -*-===//

#ifndef SMEMGUARD_ANALYSIS_PROOF_COUNTERS_H
#define SMEMGUARD_ANALYSIS_PROOF_COUNTERS_H

#include "smemguard/Analysis/Proof/Ranges.h"

namespace smemguard {

/// A counter that goes up to Count - 1, and then starts again at 0.
struct Stages {
  Recurrence Counter;
  int64_t Count;
  /// The result of its test that starts it again.
  bool WrapsIf;

  static std::optional<Stages> endedBy(llvm::Value *Test,
                                       const ProofContext &Ctx);
};

/// A phi that moves by Stride for each stage of a counter, forward or back.
struct Ring {
  Recurrence Counter;
  int64_t Stride;

  static std::optional<Ring> of(const Recurrence &R, const ProofContext &Ctx);
};

/// `Count + (Count < Limit) + Shift`, as in a list that grows until it is full.
struct Saturating {
  Condition IsBelow;
  int Shift;

  static std::optional<Saturating> of(llvm::Value *V);
  llvm::Value *count() const { return IsBelow.Left; }
  llvm::Value *limit() const { return IsBelow.Right; }
};

} // namespace smemguard

#endif
