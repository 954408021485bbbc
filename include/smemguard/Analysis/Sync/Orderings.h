//===- Orderings.h - Synchronisation with its operands ----------*- C++ -*-===//
//
// syncOf() says what kind of thing an instruction does. A checker that follows
// order at run time also needs to know on what: which barrier, lanes or phase.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_ANALYSIS_SYNC_ORDERINGS_H
#define SMEMGUARD_ANALYSIS_SYNC_ORDERINGS_H

#include "smemguard/Analysis/Memory/Accesses.h"
#include "smemguard/Analysis/Sync/Sync.h"

namespace smemguard {

/// Base + Offset, where Base may be null.
struct SyncOperand {
  llvm::Value *Base = nullptr;
  int64_t Offset = 0;
  AddressForm Form = AddressForm::Shared;
  /// The block that the instruction itself maps an address to, if any.
  llvm::Value *Rank = nullptr;
};

struct Ordering {
  enum Kind {
    BlockBarrier,
    /// Operand is the mask.
    WarpBarrier,
    /// Operand is the barrier's number.
    NamedArrival,
    NamedBarrier,
    ClusterArrival,
    ClusterWait,
    /// These three have an Object. For a wait, Operand is the phase's parity.
    MBarrierArrival,
    MBarrierWait,
    CopiesArrival,
    Commit,
    /// Operand is the number of groups that may stay pending.
    Complete,
    Fence,
    ProxyFence,
    /// An atomic or volatile write or read, in any memory.
    Release,
    Acquire,
    Exit,
    /// It may order threads in a way that cannot be told.
    Unknown,
  };
  Kind K;
  /// For people: "__syncthreads", "mbarrier.arrive".
  llvm::StringRef Name;
  Sync::Means By = Sync::Nothing;
  std::optional<SyncOperand> Operand, Object;
  /// It runs only if all of these hold.
  llvm::SmallVector<Guard, 1> Guards;
  /// It orders only together with a fence.
  bool Relaxed = false;
  /// All threads of the block must run this very instruction.
  bool Aligned = false;
  /// The instruction's result is zero if the wait has not succeeded.
  bool Polls = false;
};

/// In the order in which they run. Work that completes on an mbarrier is not
/// among them: accessesOf() gives its barrier.
llvm::SmallVector<Ordering, 1> orderingsOf(llvm::Instruction &I);

/// Whether \p I makes an address in another block, or meets the cluster.
bool involvesCluster(llvm::Instruction &I);

/// If \p I may copy to several blocks, the mask of their ranks; all ones if
/// that is not known.
std::optional<SyncOperand> multicastRanks(llvm::Instruction &I);

} // namespace smemguard

#endif
