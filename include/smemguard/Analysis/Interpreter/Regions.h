//===- Regions.h - What a branch may do before its arms meet ----*- C++ -*-===//

#ifndef SMEMGUARD_ANALYSIS_INTERPRETER_REGIONS_H
#define SMEMGUARD_ANALYSIS_INTERPRETER_REGIONS_H

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/PostDominators.h"
#include <map>

namespace smemguard {

struct Region {
  /// Where the arms meet; null if that is the function's return.
  llvm::BasicBlock *Join = nullptr;
  bool HasLoop = false;
  /// Whether the thread may end in it, other than by failing.
  bool MayExit = false;
  size_t Size = 0;

  /// Objects that it stores to, that it may load addresses from, and whose own
  /// addresses it may pass on.
  llvm::SmallSetVector<llvm::Value *, 4> Written, Read, Escaping;
  /// What it computes for later instructions.
  llvm::SmallVector<llvm::Instruction *, 2> Results;
};

class Regions {
public:
  explicit Regions(llvm::FunctionAnalysisManager &FAM) : FAM(FAM) {}

  /// The region that starts at the terminator of \p Branch.
  const Region &after(llvm::BasicBlock &Branch);
  bool mayExit(const llvm::Instruction &I);

private:
  void summarise(llvm::Instruction &I, Region &R);

  llvm::FunctionAnalysisManager &FAM;
  std::map<llvm::BasicBlock *, Region> Known;
  /// Functions that may end the thread.
  std::optional<llvm::SmallSetVector<const llvm::Function *, 4>> Exiting;
};

} // namespace smemguard

#endif
