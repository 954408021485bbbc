//===- Regions.h - What a branch may do before its arms meet ----*- C++ -*-===//

#ifndef SMEMGUARD_ANALYSIS_INTERPRETER_REGIONS_H
#define SMEMGUARD_ANALYSIS_INTERPRETER_REGIONS_H

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/PostDominators.h"
#include <map>

namespace smemguard {

/// What code may do to other threads.
enum Effect : unsigned {
  /// All of the block's threads meet; with Aligned, at one instruction.
  MeetsBlock = 1 << 0,
  Aligned = 1 << 1,
  /// Lanes of a warp wait for each other, if only to shuffle or vote.
  MeetsWarp = 1 << 2,
  /// Any other way to be ordered after another thread.
  Acquires = 1 << 3,
  /// A volatile or atomic read, which a loop may wait on.
  Polls = 1 << 4,
  /// Takes part in a cluster, whose other blocks share the memory.
  Remote = 1 << 5,
  /// Sets memory that is not its own function's stack.
  Stores = 1 << 6,
  /// Gets at shared memory by other means than pointer arguments.
  NamesShared = 1 << 7,
  /// Threads meet here, and then see each other's writes.
  Waits = 1 << 8,
  /// Ends the thread, other than by failing.
  Exits = 1 << 9,
  /// That of code which cannot be seen.
  Unseen = MeetsBlock | MeetsWarp | Acquires | Stores | NamesShared,
};

struct Region {
  /// Where the arms meet; null if that is the function's return.
  llvm::BasicBlock *Join = nullptr;
  bool HasLoop = false;
  unsigned Effects = 0;
  /// Whether it may set shared memory other than through its Targets.
  bool StoresAnywhere = false;
  size_t Size = 0;

  /// Objects that it stores to, that it may load addresses from, and whose own
  /// addresses it may pass on.
  llvm::SmallSetVector<llvm::Value *, 4> Written, Read, Escaping;
  /// The objects whose memory it, or a callee that is given them, may set.
  llvm::SmallSetVector<llvm::Value *, 4> Targets, CalleeTargets;
  /// What it computes for later instructions.
  llvm::SmallVector<llvm::Instruction *, 2> Results;
};

class Regions {
public:
  explicit Regions(llvm::FunctionAnalysisManager &FAM) : FAM(FAM) {}

  /// The region that starts at the terminator of \p Branch.
  const Region &after(llvm::BasicBlock &Branch);
  /// Those of a call include its callee's.
  unsigned effectsOf(llvm::Instruction &I);
  bool mayExit(llvm::Instruction &I) { return effectsOf(I) & Exits; }

private:
  void summarise(llvm::Instruction &I, Region &R);

  llvm::FunctionAnalysisManager &FAM;
  std::map<llvm::BasicBlock *, Region> Known;
  /// By function or piece of inline PTX; by call if that has a constant
  /// operand.
  llvm::DenseMap<const llvm::Value *, unsigned> Callees;
};

} // namespace smemguard

#endif
