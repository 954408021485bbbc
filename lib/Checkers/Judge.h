//===- Judge.h - Finds the bad accesses of a thread -------------*- C++ -*-===//

#ifndef SMEMGUARD_CHECKERS_JUDGE_H
#define SMEMGUARD_CHECKERS_JUDGE_H

#include "BadAccess.h"
#include "llvm/ADT/MapVector.h"

namespace smemguard {

/// The largest index that a grid can have in every dimension.
constexpr uint64_t FarBlock = 65534;

class Judge : public Observer {
public:
  /// \p Launch is null for what is bad in any launch.
  Judge(const Root &R, const LaunchFact *Launch);
  void touch(const Touch &T) override;

  /// The thread that is being run.
  Thread By;
  llvm::MapVector<const void *, BadAccess> Found;
  /// How far the threads were seen to go into each variable. Null stands for
  /// dynamic memory.
  llvm::SmallDenseMap<const SharedVariable *, uint64_t> Farthest;
  /// Whether a thread ran out of steps.
  bool Unfinished = false;

private:
  Fixed sizeOf(const SharedVariable &Var) const;
  llvm::Align alignmentOf(const SharedVariable &Var) const;
  bool isBad(const Touch &T, BadAccess &Bad) const;

  const LaunchFact *Launch;
  bool OneStatic;
};

/// Runs the corners of \p T's block, the threads on either side of a guard and,
/// with \p Between, a few more. Returns the taints of all that it ran.
unsigned exploreBlock(Verifier &V, const Root &R, Judge &J, const Thread &T,
                      uint64_t &Budget, bool Between = true);

} // namespace smemguard

#endif
