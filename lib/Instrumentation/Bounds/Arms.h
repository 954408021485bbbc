//===- Arms.h - Short arms of an `if` ---------------------------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_BOUNDS_ARMS_H
#define SMEMGUARD_INSTRUMENTATION_BOUNDS_ARMS_H

#include "PlaceTests.h"

namespace smemguard {

/// The branch into \p Arm, if ptxas would predicate the arm instead.
llvm::BranchInst *branchInto(llvm::BasicBlock &Arm);

/// Splits arms after their loads, so that a branch can go between the halves.
class ArmSplitter {
public:
  /// If \p Access follows a load in a short arm, gives it an arm of its own.
  /// Returns the branch into that, or null.
  llvm::BranchInst *splitBefore(llvm::Instruction &Access);
  /// Points \p Groups at the values that came out of the first halves.
  void update(llvm::MutableArrayRef<Group> Groups) const;

private:
  llvm::DenseMap<llvm::Value *, llvm::Value *> Merged;
};

} // namespace smemguard

#endif
