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
#include "llvm/IR/IRBuilder.h"

namespace smemguard {

class AccessPattern {
public:
  /// Null if blocks may differ in a way that does not show at their entry.
  static std::unique_ptr<AccessPattern> of(llvm::Function &Kernel,
                                           const Notes &Users);
  ~AccessPattern();

  /// Emits the code for what follows. May be called once.
  void emit(llvm::IRBuilderBase &B);
  /// The parameters that matter, and the launch's registers.
  llvm::SmallVector<llvm::Value *> Inputs;
  /// The conditions that depend on blockIdx.
  llvm::SmallVector<llvm::Value *> Conditions;

private:
  friend class Slicer;
  /// Copies that are in no block yet, each after its operands.
  llvm::SmallVector<llvm::Instruction *> Code;
};

} // namespace smemguard

#endif
