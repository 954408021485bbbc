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

private:
  Fixed sizeOf(const SharedVariable &Var) const;
  llvm::Align alignmentOf(const SharedVariable &Var) const;
  bool isBad(const Touch &T, BadAccess &Bad) const;

  const LaunchFact *Launch;
  bool OneStatic;
};

} // namespace smemguard

#endif
