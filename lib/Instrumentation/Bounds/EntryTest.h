//===- EntryTest.h - One test for a whole function or loop ------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_BOUNDS_ENTRYTEST_H
#define SMEMGUARD_INSTRUMENTATION_BOUNDS_ENTRYTEST_H

#include "SiteProver.h"

namespace smemguard {

/// What must hold on entering a function or a loop for some of its sites to be
/// safe, beside the prover's assumptions.
struct EntryTest {
  std::unique_ptr<SiteProver> Proof;
  /// None may be negative.
  std::vector<Polynomial> Conditions;
  /// Static variables, and how their addresses must be aligned.
  llvm::MapVector<const SharedVariable *, llvm::Align> Starts;

  /// A test for as many of \p Open as it is worth, which get their verdicts.
  /// \p Plain and \p Outer are as for assumeSmall.
  static std::optional<EntryTest> find(llvm::ArrayRef<BoundsSite *> Open,
                                       const SharedVariables &Vars,
                                       Prover &Plain, Prover *Outer = nullptr);
  /// Emits the test before \p Before, and returns whether it passes.
  llvm::Value *emit(llvm::Instruction &Before) const;
  /// Where \p F goes if its entry test fails; null if it has none.
  static llvm::BasicBlock *checkedBodyOf(llvm::Function &F);
  std::string describe() const;
};

} // namespace smemguard

#endif
