//===- Plan.h - Decide how each site is made safe ---------------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_BOUNDS_PLAN_H
#define SMEMGUARD_INSTRUMENTATION_BOUNDS_PLAN_H

#include "EntryTest.h"

namespace smemguard {

/// Conditions that do not change in a loop, innermost first, and what each must
/// be.
using Switches = llvm::SmallVector<std::pair<llvm::Value *, bool>, 2>;

struct LoopTest {
  llvm::Loop *L;
  std::unique_ptr<ProofContext> Ctx;
  EntryTest Test;
  /// Unless these hold, no access that the test covers happens.
  Switches On;
};

struct Plan {
  /// The tests of loops refer to it.
  std::unique_ptr<SiteProver> Plain;
  /// There is one if and only if some site is AtEntry.
  std::optional<EntryTest> AtEntry;
  std::vector<LoopTest> Loops;
};

/// Gives every site its verdict and family. If \p MayCopy, the body and its
/// loops may get second, fully checked copies.
Plan planChecks(llvm::MutableArrayRef<BoundsSite> Sites,
                const SharedVariables &Vars, const ProofContext &Ctx,
                bool MayCopy, bool FaultsStop);

} // namespace smemguard

#endif
