//===- Plan.h - Decide how each site is made safe ---------------*- C++ -*-===//

#ifndef SMEMGUARD_TRANSFORMS_BOUNDS_PLAN_H
#define SMEMGUARD_TRANSFORMS_BOUNDS_PLAN_H

#include "EntryTest.h"
#include "Site.h"

namespace llvm {
class LoopInfo;
} // namespace llvm

namespace smemguard {

/// Gives every site its verdict and family. There is a test if and only if some
/// site is AtEntry, which takes \p MayDuplicate.
std::optional<EntryTest> planChecks(llvm::MutableArrayRef<Site> Sites,
                                    const SharedVariables &Vars,
                                    const ProofContext &Ctx,
                                    const llvm::LoopInfo &LI, bool MayDuplicate,
                                    bool FaultsStop);

} // namespace smemguard

#endif
