//===- GroupTest.h - The test of one group, and its report ------*- C++ -*-===//

#ifndef SMEMGUARD_TRANSFORMS_BOUNDS_GROUPTEST_H
#define SMEMGUARD_TRANSFORMS_BOUNDS_GROUPTEST_H

#include "Checks.h"

namespace smemguard {

/// Emits code at the builder's insertion point.
class GroupTest {
public:
  GroupTest(const Group &G, const SharedVariables &Vars, llvm::IRBuilderBase &B)
      : G(G), S(G.front()), Vars(Vars), B(B) {}

  /// The values that the code below is computed from; some may be null.
  llvm::SmallVector<llvm::Value *, 6> inputs() const;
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
  llvm::Value *readRegister(llvm::Intrinsic::ID Id) {
    return B.CreateIntrinsic(Id, {});
  }
  const SharedVariable *nameableVariable() const;
  llvm::Value *genericAddress();
  llvm::Value *sharedAddress(llvm::Value *Offset = nullptr);
  llvm::Value *isShared();
  llvm::Value *happens();
  llvm::Value *variableSize();
  llvm::Value *offset();
  llvm::Value *saturatedOffset();
  llvm::Value *offsetForReport();
  std::pair<llvm::Value *, llvm::Value *> blockPosition();
  llvm::Value *isOutside(llvm::Value *Offset, llvm::Value *Limit, bool Narrow);
  llvm::Value *isMisaligned(bool InVariable);
  Fault describe(abi::Scope Kind);

  const Group &G;
  const Site &S;
  const SharedVariables &Vars;
  llvm::IRBuilderBase &B;
  bool ByOffset = false;
};

} // namespace smemguard

#endif
