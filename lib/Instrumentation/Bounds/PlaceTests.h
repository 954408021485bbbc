//===- PlaceTests.h - The tests that go before accesses ---------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_BOUNDS_PLACETESTS_H
#define SMEMGUARD_INSTRUMENTATION_BOUNDS_PLACETESTS_H

#include "BoundsSite.h"
#include "Instrumentation/Common/FaultReporter.h"

namespace llvm {
class DominatorTree;
} // namespace llvm

namespace smemguard {

/// Sites that one test, before the first, decides.
using Group = llvm::SmallVector<BoundsSite, 2>;

inline bool isCoveredAtLoop(const Group &G) {
  return llvm::all_of(
      G, [](const BoundsSite &S) { return S.verdict() == Verdict::AtLoop; });
}

/// Whether a test before \p I may speak for accesses after it. Not across a
/// barrier: another thread may fault before it, and that is the one to report.
bool canTestAcross(llvm::Instruction &I);

/// The optimiser splits the copy of a struct, such as a float4, by members.
/// Where all the pieces are left, this makes one site of them again.
void joinPieces(std::vector<BoundsSite> &Sites);

/// Groups the sites whose verdict is \p From or worse, and drops groups that an
/// earlier one covers.
std::vector<Group> groupSites(llvm::ArrayRef<BoundsSite> Sites, Verdict From,
                              const llvm::DominatorTree &DT, bool Recover);

/// Makes \p I run only if \p Fails is false, and yield zero otherwise. Returns
/// the terminator of the block that runs in its stead.
llvm::Instruction *skipIf(llvm::Value *Fails, llvm::Instruction &I);

void emitChecks(llvm::MutableArrayRef<Group> Groups,
                const SharedVariables &Vars, FaultReporter &Reporter,
                bool Recover);

} // namespace smemguard

#endif
