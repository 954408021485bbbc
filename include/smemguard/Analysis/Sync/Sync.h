//===- Sync.h - What an instruction orders and waits for --------*- C++ -*-===//
//
// The one model of synchronisation. It comes from the table in Footprints.cpp,
// for inline PTX and intrinsics alike.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_ANALYSIS_SYNC_SYNC_H
#define SMEMGUARD_ANALYSIS_SYNC_SYNC_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace llvm {
class Instruction;
class raw_ostream;
} // namespace llvm

namespace smemguard {

/// What one PTX instruction does besides reading and writing.
struct Sync {
  enum Effect : unsigned {
    /// Tells other threads that this one has got here.
    Arrives = 1 << 0,
    /// Holds the thread until others have arrived.
    Waits = 1 << 1,
    /// Tests whether others have arrived, and leaves the looping to the
    /// program.
    Polls = 1 << 2,
    /// Orders the thread's earlier accesses before its later ones.
    Orders = 1 << 3,
    /// Starts work that goes on after the instruction.
    Starts = 1 << 4,
    /// Makes a group of the work that has been started.
    Commits = 1 << 5,
    /// Holds the thread until work that it started is done.
    Completes = 1 << 6,
    /// Holds the thread until other warps give up registers or tensor memory.
    Acquires = 1 << 7,
    /// Ends the thread, or leaves its function.
    Exits = 1 << 8,
    /// Ends the kernel.
    Traps = 1 << 9,
    /// Goes on at a place that the text does not show.
    Jumps = 1 << 10,
  };
  /// The threads that take part. For Orders alone, the most that it may serve.
  enum Scope { Thread, Warp, Warpgroup, Block, Cluster, Grid };
  /// What carries the arrival, or the work.
  enum Means { Nothing, MBarrier, Copy, BulkCopy, Multiply, TensorCore };

  unsigned Effects = 0;
  Scope Among = Thread;
  Means By = Nothing;

  /// Whether it may stop its thread, or depend on another warp's getting there.
  bool mayStall() const {
    return (Effects & (Acquires | Exits | Traps | Jumps)) ||
           ((Effects & (Arrives | Waits | Completes)) && Among > Warp &&
            By != MBarrier);
  }
  void print(llvm::raw_ostream &OS) const;
};

/// For an NVVM intrinsic or inline PTX, those of its instructions that have any
/// effect, in the order of the text.
llvm::SmallVector<Sync, 1> syncOf(const llvm::Instruction &I);

/// Whether \p I has any of \p Effects; by \p By, unless that is Nothing.
bool anySync(const llvm::Instruction &I, unsigned Effects,
             Sync::Means By = Sync::Nothing);

/// Whether an opcode of \p I begins with one of \p Starts, in whole words.
bool hasOpcode(const llvm::Instruction &I,
               llvm::ArrayRef<llvm::StringRef> Starts);
bool hasQualifier(const llvm::Instruction &I,
                  llvm::ArrayRef<llvm::StringRef> Words);

/// Whether other threads take part in \p I. It may order nothing, as a shuffle.
bool isCollective(const llvm::Instruction &I);

/// Whether \p I is inline PTX or an intrinsic that always goes on to the next
/// instruction and waits for no other warp.
bool fallsThrough(llvm::Instruction &I);

/// Whether it may matter which lanes of a warp run \p I together.
bool involvesOtherLanes(const llvm::Instruction &I);
/// Whether \p I is inline PTX or an intrinsic whose result is decided by the
/// lane's number and the operands of the warp's lanes.
bool computesWithinWarp(const llvm::Instruction &I);
/// Whether ptxas may refuse to fit \p I in 32 registers, however it spills.
bool needsManyRegisters(const llvm::Instruction &I);

} // namespace smemguard

#endif
