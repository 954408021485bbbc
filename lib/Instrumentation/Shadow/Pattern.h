//===- Pattern.h - What decides a block's accesses --------------*- C++ -*-===//
//
// In most kernels, which thread touches which bytes between which barriers is
// decided by the block's shape, a few parameters, and tests such as `i < n`
// that come out the same for all blocks but those at an edge. Blocks that agree
// on all of these have the same races, so once some have been checked the rest
// need not be, in this launch or in later ones.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_INSTRUMENTATION_SHADOW_PATTERN_H
#define SMEMGUARD_INSTRUMENTATION_SHADOW_PATTERN_H

#include "Events.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"

namespace smemguard {

class AccessPattern {
public:
  /// Null if blocks may differ in a way that does not show at their entry.
  /// An access that cannot race counts only \p ForTaints.
  static std::unique_ptr<AccessPattern> of(llvm::Function &Kernel,
                                           const Notes &Users, bool ForTaints);
  ~AccessPattern();

  /// Emits the code for what follows. May be called once.
  void emit(llvm::IRBuilderBase &B);
  /// The parameters that matter, and the launch's registers.
  llvm::SmallVector<llvm::Value *> Inputs;
  /// The conditions that depend on blockIdx.
  llvm::SmallVector<llvm::Value *> Conditions;
  /// Inputs that point to data which would matter. Blocks repeat only where
  /// these are all null.
  llvm::SmallSetVector<llvm::Value *, 2> Optional;

private:
  friend class Slicer;
  /// Copies that are in no block yet, each after its operands.
  llvm::SmallVector<llvm::Instruction *> Code;
};

} // namespace smemguard

#endif
