//===- Pattern.h - What decides a block's accesses --------------*- C++ -*-===//
//
// In most kernels, which thread touches which bytes between which barriers is
// decided by the block's shape, a few parameters, and tests such as `i < n`
// that come out the same for all blocks but those at an edge. Blocks that agree
// on all of these have the same races, so once some have been checked the rest
// need not be, in this launch or in later ones.
//
// What data decides is loose. A loose access is checked in every block, and so
// is each access to its variable between the same two barriers.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_INSTRUMENTATION_SHADOW_PATTERN_H
#define SMEMGUARD_INSTRUMENTATION_SHADOW_PATTERN_H

#include "Events.h"
#include "Slicer.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/IRBuilder.h"

namespace smemguard {

class AccessPattern {
public:
  /// Null if nothing repeats. An access that cannot race counts only for
  /// \p Taints.
  static std::unique_ptr<AccessPattern>
  of(llvm::Function &Kernel, const Notes &Users, bool Races, bool Taints);
  explicit AccessPattern(llvm::Function &Kernel);
  ~AccessPattern() { Scratch->eraseFromParent(); }

  /// Whether all that is checked repeats.
  bool isWhole() const { return IsWhole; }
  bool repeats(const DataAccess &A) const { return !Loose.contains(A.Note); }
  llvm::MDNode *forkOf(const DataAccess &A) const {
    return Forks.lookup(A.Note);
  }
  /// Emits the code for the inputs, in the kernel. May be called once.
  const BlockInputs &emit(llvm::IRBuilderBase &B);

  /// If not 0, only blocks of one dimension and no more threads repeat.
  unsigned MostThreads = 0;

private:
  friend class PatternFinder;

  /// Holds the code for the inputs while the kernel is being changed.
  llvm::Function *Scratch;
  BlockInputs Inputs;
  bool IsWhole = true;
  llvm::DenseSet<const AccessNote *> Loose;
  llvm::DenseMap<const AccessNote *, llvm::MDNode *> Forks;
};

} // namespace smemguard

#endif
