//===- Plan.h - Decide how each site is made safe ---------------*- C++ -*-===//

#ifndef SMEMGUARD_TRANSFORMS_BOUNDS_PLAN_H
#define SMEMGUARD_TRANSFORMS_BOUNDS_PLAN_H

#include "Site.h"
#include "smemguard/Analysis/Proof/Prover.h"

namespace llvm {
class LoopInfo;
} // namespace llvm

namespace smemguard {

/// What must hold at a function's entry for its AtEntry sites to be safe: the
/// prover's assumptions, and that each of Conditions is not negative.
struct EntryTest {
  std::unique_ptr<Prover> Proof;
  std::vector<Polynomial> Conditions;

  /// Emits the test before \p Before, and returns whether it passes.
  llvm::Value *emit(llvm::Instruction &Before) const;
  std::string describe() const;
  /// Whether a block of this many threads may pass.
  bool admits(unsigned Threads, const ProofContext &Ctx) const;
};

/// Gives every site its verdict and family. There is a test if and only if some
/// site is AtEntry, which takes \p MayDuplicate.
std::optional<EntryTest> planChecks(llvm::MutableArrayRef<Site> Sites,
                                    const SharedVariables &Vars,
                                    const ProofContext &Ctx,
                                    const llvm::LoopInfo &LI, bool MayDuplicate,
                                    bool FaultsStop);

} // namespace smemguard

#endif
