//===- Events.h - What the shadow checkers follow ---------------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_SHADOW_EVENTS_H
#define SMEMGUARD_INSTRUMENTATION_SHADOW_EVENTS_H

#include "smemguard/Analysis/Sync/Orderings.h"
#include "smemguard/IR/SourceLoc.h"
#include "smemguard/ShadowABI.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallBitVector.h"
#include <deque>

namespace llvm {
class BasicBlock;
class Function;
} // namespace llvm

namespace smemguard {

class Exemptions;
class Origins;
class SharedVariables;

/// What must be learnt of an access before the bounds checks change the code.
struct AccessNote {
  SourceChain Where;
  /// A bit for each variable that it may be to; those in dynamic memory share
  /// one. Empty if it is not to shared memory.
  llvm::SmallBitVector Variables;
  /// Whether it is sure to be inside a variable, once the bounds checks are in.
  bool IsInside = false;
  bool OptedOut = false;
  /// Whether its variable may hold structs.
  bool MayBePadding = false;
};

/// An access to shared memory, other than to an mbarrier.
struct DataAccess : Access {
  const AccessNote *Note;
  shadow::Agent By = shadow::Agent::Thread;
  /// For Agent::BulkWrite, where it completes.
  SyncOperand Barrier;
  /// Whether another thread may write its bytes in the same barrier interval,
  /// and whether one may read them. Neither holds among atomics.
  bool MeetsWrites = true, MeetsReads = true;
  /// Whether a block may leave it out once its pattern has been checked.
  bool Repeats = false;
  /// The note on the branch at which it counts as made; see Possible.h.
  llvm::MDNode *Fork = nullptr;

  bool reads() const { return Kind != AccessKind::Write; }
  bool writes() const { return Kind != AccessKind::Read; }
  /// Whether it is a store, not atomic, whose value fills its few bytes.
  bool isPlainStore() const;
  /// Whether it touches Bytes bytes whenever it runs, and nothing else.
  bool isSimple() const {
    return Note->IsInside && By == shadow::Agent::Thread && !Count &&
           Pieces == 1 && Guards.empty() && Lanes == 32 && Unknown.empty() &&
           Bytes && Bytes <= 16;
  }
};

/// Whether \p A leaves a stamp, or else is only looked at if there are rivals.
inline bool isStamped(const DataAccess &A) {
  return A.MeetsWrites || A.Kind == AccessKind::Write ||
         (A.writes() && A.MeetsReads);
}

/// All that the checkers need of one instruction.
struct Event {
  llvm::Instruction *I;
  llvm::SmallVector<DataAccess, 1> Accesses;
  llvm::SmallVector<Ordering, 1> Orderings;
  /// The operands of a wgmma.
  llvm::SmallVector<Matrix, 2> Matrices;
  /// A function that has events of its own.
  llvm::Function *Callee = nullptr;
  /// Set if it may run code whose events cannot be followed.
  bool CallsUnknown = false;
  /// For a barrier, whether other threads might wait at another one.
  bool HasRival = false;
  /// Whether some thread may fence between the same two barriers.
  bool MeetsFence = true;
  /// Whether the stores between those are checked by their values.
  bool IsReadBack = false;

  bool isEmpty() const {
    return Accesses.empty() && Orderings.empty() && Matrices.empty() &&
           !Callee && !CallsUnknown;
  }
  bool isBlockBarrier() const {
    return llvm::any_of(Orderings, [](const Ordering &O) {
      return O.K == Ordering::BlockBarrier && O.Guards.empty();
    });
  }
};

/// Notes that follow each instruction into the copies that are made of it.
class Notes {
public:
  void take(llvm::Function &F, const SharedVariables &Vars,
            const Origins &Where, const Exemptions &Exempt);
  /// Whether \p I is the user's, and touches shared memory, branches or exits.
  bool has(const llvm::Instruction &I) const;
  /// Without Callee and CallsUnknown.
  Event eventOf(llvm::Instruction &I) const;
  static void erase(llvm::Function &F);

private:
  std::deque<llvm::SmallVector<AccessNote, 1>> List;
};

/// The events of a function, in order.
struct Body {
  llvm::Function *F;
  std::deque<Event> Events;
  llvm::DenseMap<const llvm::Instruction *, Event *> At;
};

inline bool isAtomic(const Ordering &O) {
  return O.K == Ordering::Release || O.K == Ordering::Acquire;
}
inline bool isFence(const Ordering &O) { return O.K == Ordering::Fence; }
bool hasFence(const Body &B);
/// Relaxed atomics order nothing without a fence. With one, a volatile access
/// is taken to be meant as an atomic.
void settleAtomics(Body &B, bool HasFence);

/// Nor do they with a barrier between them and every fence: within one block,
/// that barrier has ordered all that the fence could. Needs findIntervals.
void dropUnfencedAtomics(Body &Kernel);

/// The variables that the asynchronous work of \p B may touch.
llvm::SmallBitVector asynchronousVariables(const Body &B);

/// The events that threads may run between the same two barriers, and the
/// barriers that end them.
using Interval = llvm::SmallVector<const Event *>;

/// Clears MeetsWrites and MeetsReads, and sets HasRival and MeetsFence, by what
/// lies between the barriers of \p Kernel. \p Async are the variables that
/// asynchronous work may touch.
std::vector<Interval> findIntervals(Body &Kernel,
                                    const llvm::SmallBitVector &Async);

} // namespace smemguard

#endif
