//===- GroupTest.h - The test of one group, and its report ------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_BOUNDS_GROUPTEST_H
#define SMEMGUARD_INSTRUMENTATION_BOUNDS_GROUPTEST_H

#include "Instrumentation/Common/PointerBounds.h"
#include "PlaceTests.h"

namespace smemguard {

/// Emits code at the builder's insertion point.
class GroupTest : public PointerBounds {
public:
  GroupTest(const Group &G, const SharedVariables &Vars, llvm::IRBuilderBase &B)
      : PointerBounds(G.front(), Vars, B), G(G), S(G.front()) {}

  /// Whether an access of the group would fault.
  llvm::Value *fails();
  /// The same, spelt differently, so that the optimiser does not keep the first
  /// answer in a register for a cold block to read.
  llvm::Value *failsAgain();
  /// May split the block.
  void report(FaultReporter &Reporter, bool Recover);

private:
  llvm::Value *both(llvm::Value *L, llvm::Value *R);
  llvm::Value *either(llvm::Value *L, llvm::Value *R);
  llvm::Value *happens();
  llvm::Value *saturatedOffset();
  llvm::Value *offsetForReport();
  llvm::Value *isOutside(llvm::Value *Offset, llvm::Value *Limit,
                         uint64_t Reach);
  llvm::Value *isMisaligned(bool InVariable);
  std::pair<int64_t, int64_t> span() const;
  llvm::Value *clamped(llvm::Value *Offset);
  llvm::Value *hasExtent();
  llvm::Value *limit();
  llvm::Value *isBelowPart();
  llvm::Value *clusterSize();

  // In GroupReport.cpp.
  Fault describe(abi::Scope Kind);
  Fault describePart();

  const Group &G;
  const BoundsSite &S;
  bool ByOffset = false, InPart = S.Part.Info != nullptr;
};

} // namespace smemguard

#endif
