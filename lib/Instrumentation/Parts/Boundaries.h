//===- Boundaries.h - Whether one name ends where another begins -*- C++ -*-==//

#ifndef SMEMGUARD_INSTRUMENTATION_PARTS_BOUNDARIES_H
#define SMEMGUARD_INSTRUMENTATION_PARTS_BOUNDARIES_H

#include "Estimates.h"
#include "Instrumentation/Common/Site.h"
#include "PartMarker.h"
#include "llvm/ADT/BitVector.h"

namespace smemguard {

/// An access through a name.
struct Visit {
  Site *S;
  /// Its place among the function's sites, and the barriers before it.
  unsigned Order, Phase;
  /// Its offset in the variable; see Estimates.
  Polynomial Any, First;
  /// Whether it writes the same value everywhere.
  bool Fills;
  /// Whether it goes through another pointer that was set from the name.
  bool Indirect = false;
  /// The phases in which the data that it reads or writes are in use.
  unsigned From = 0, To = 0;

  bool reads() const { return S->A.Kind != AccessKind::Write; }
  bool writes() const { return S->A.Kind != AccessKind::Read; }
  llvm::BasicBlock &block() const { return *S->A.I->getParent(); }
};

/// A marked pointer, with the accesses that go through it in their order.
struct Pointer {
  PartMarker Marker;
  unsigned Variable;
  /// i64: where it points in the variable.
  llvm::Value *Offset;
  Polynomial Any, First;
  /// Whether it has one value in each thread, and all its uses are in sight.
  bool Steady;
  std::vector<Visit> Visits;
};

/// Like reverse post-order, but what follows a loop comes after all its body.
std::vector<llvm::BasicBlock *> inProgramOrder(const ProofContext &Ctx);

class Boundaries {
public:
  /// \p Clears are the fills that go through no name.
  Boundaries(const ProofContext &Ctx, Estimates &Guess,
             llvm::MutableArrayRef<Pointer *> Names,
             llvm::ArrayRef<Visit> Clears);

  /// Whether \p A and \p B hold different data, the first below the second.
  bool separates(const Pointer &A, const Pointer &B);
  /// For such a pair, whether \p T, of \p A, must stay below \p B.
  bool holds(const Visit &T, const Pointer &A, const Pointer &B);
  /// Whether \p B must also stay above its start.
  bool hasFloor(const Pointer &A, const Pointer &B);
  /// Whether \p T, of \p A, may be clearing all of the buffer.
  bool mayClearAll(const Visit &T, const Pointer &A) const;

private:
  bool goesDown(const Polynomial &P) const;
  bool canStart(const Pointer &B);
  bool isViewOf(const Pointer &A, const Pointer &B);
  bool interleave(const Pointer &A, const Pointer &B);
  bool onOnePath(const Visit &T, const Visit &U) const;

  Estimates &Guess;
  llvm::ArrayRef<Pointer *> Names;
  /// For each name, the visits of all those that start where it does.
  llvm::DenseMap<const Pointer *, std::vector<Visit>> AtStart;
  /// Those of the name alone. A member may have a Pointer for each mention.
  llvm::DenseMap<const Pointer *, std::vector<Visit>> ByName;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> Numbers;
  /// For each block, those that it leads to without going round a loop.
  std::vector<llvm::BitVector> Later;
};

} // namespace smemguard

#endif
