//===- TaintFlow.h - Where a value from shared memory can go ----*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_SHADOW_TAINTFLOW_H
#define SMEMGUARD_INSTRUMENTATION_SHADOW_TAINTFLOW_H

#include "Events.h"
#include "LocalArrays.h"
#include "llvm/ADT/DenseSet.h"

namespace smemguard {

/// An operand whose value matters to an instruction. A result has no Cause.
struct TaintUse {
  llvm::Value *Operand;
  shadow::Cause Why;
};

/// What is not followed is taken to be good: values that are passed to a call,
/// kept in local memory other than a LocalArray, or packed with others.
class TaintFlow {
public:
  TaintFlow(Body &Of, const Notes &Users);

  /// Whether \p V may come from shared memory, and may go on to matter.
  bool carries(const llvm::Value *V) const { return Carriers.contains(V); }
  /// Whether any value is looked at.
  bool isNeeded() const { return Needed; }

  /// The carrying array that \p I reads, or writes.
  const LocalArray *arrayReadBy(const llvm::Instruction &I) const {
    return ifCarrying(Arrays.readBy(&I));
  }
  const LocalArray *arrayWrittenBy(const llvm::Instruction &I) const {
    return ifCarrying(Arrays.writtenBy(&I));
  }
  /// Those that are carried.
  llvm::SmallVector<TaintUse, 2> usesOf(llvm::Instruction &I) const;
  /// Whether \p A reads a value that matters at once, or is copied.
  bool isUsedAtOnce(const DataAccess &A) const;
  /// The operands that the result of \p I is made of.
  static llvm::SmallVector<llvm::Value *, 3> inputsOf(llvm::Instruction &I);
  /// The value that \p I hands to another lane, if it is a shuffle.
  static llvm::Value *shuffled(llvm::Instruction &I);

private:
  llvm::SmallVector<TaintUse, 2> allUsesOf(llvm::Instruction &I) const;

  const LocalArray *ifCarrying(const LocalArray *A) const {
    return A && carries(A->Slot) ? A : nullptr;
  }

  const Notes &Users;
  LocalArrays Arrays;
  llvm::DenseSet<const llvm::Value *> Carriers;
  bool Needed = false;
};

} // namespace smemguard

#endif
