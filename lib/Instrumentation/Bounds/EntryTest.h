//===- EntryTest.h - The one test at the entry of a function ----*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_BOUNDS_ENTRYTEST_H
#define SMEMGUARD_INSTRUMENTATION_BOUNDS_ENTRYTEST_H

#include "smemguard/Analysis/Proof/Prover.h"

namespace smemguard {

/// What must hold at a function's entry for its AtEntry sites to be safe: the
/// prover's assumptions, and that each of Conditions is not negative.
struct EntryTest {
  std::unique_ptr<Prover> Proof;
  std::vector<Polynomial> Conditions;

  /// Emits the test before \p Before, and returns whether it passes.
  llvm::Value *emit(llvm::Instruction &Before) const;
  std::string describe() const;
};

} // namespace smemguard

#endif
