//===- Plan.h - Decide how each site is made safe ---------------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_BOUNDS_PLAN_H
#define SMEMGUARD_INSTRUMENTATION_BOUNDS_PLAN_H

#include "BoundsSite.h"
#include "EntryTest.h"

namespace smemguard {

/// Gives every site its verdict and family. There is a test if and only if some
/// site is AtEntry, which takes \p MayDuplicate.
std::optional<EntryTest> planChecks(llvm::MutableArrayRef<BoundsSite> Sites,
                                    const SharedVariables &Vars,
                                    const ProofContext &Ctx, bool MayDuplicate,
                                    bool FaultsStop);

} // namespace smemguard

#endif
