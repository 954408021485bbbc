//===- Run.h - One thread's run ---------------------------------*- C++ -*-===//

#ifndef SMEMGUARD_ANALYSIS_INTERPRETER_RUN_H
#define SMEMGUARD_ANALYSIS_INTERPRETER_RUN_H

#include "smemguard/Analysis/Interpreter/Interpreter.h"
#include "llvm/IR/Instructions.h"

namespace smemguard {

class Interpreter::Run {
public:
  Run(Interpreter &Shared, const llvm::DataLayout &DL, const Thread &T,
      Observer &Watcher, uint64_t MaxSteps, Stack Memory)
      : Shared(Shared), DL(DL), T(T), Watcher(Watcher), MaxSteps(MaxSteps),
        Memory(std::move(Memory)) {}

  Outcome start(llvm::Function &F);

private:
  struct Frame {
    llvm::SmallDenseMap<const llvm::Value *, Datum, 16> Values;
    llvm::SmallPtrSet<const llvm::BasicBlock *, 8> BranchesSeen;
    Datum Returned;
  };
  /// The edge to take next. From is null where the way there is not known, and
  /// To where the function is done.
  struct Edge {
    llvm::BasicBlock *From, *To;
  };

  // Control.cpp
  Datum call(llvm::CallBase &Call, llvm::Function &Callee);
  void runUntil(Edge E, const llvm::BasicBlock *Stop);
  void takePhis(Edge E);
  Edge leave(llvm::BasicBlock &BB);
  llvm::BasicBlock *onlySurvivor(llvm::BasicBlock &BB);
  bool visitArms(llvm::BasicBlock &BB, const Region &R, const Datum &Test);
  void visitArm(Edge E, const Region &R);
  void skip(const Region &R, bool Visited);

  // Instructions.cpp
  Datum valueOf(llvm::Value *V);
  Datum execute(llvm::Instruction &I);
  Datum executeCall(llvm::CallBase &Call);
  Datum evaluate(llvm::User &Op);
  std::optional<Datum> readRegister(const llvm::CallBase &Call) const;
  Fixed lane() const;
  bool isWatched(const Datum &Pointer);
  void observe(llvm::Instruction &I);
  void noteProgress(const Touch &Seen);

  Interpreter &Shared;
  const llvm::DataLayout &DL;
  const Thread &T;
  Observer &Watcher;
  uint64_t MaxSteps;

  Stack Memory;
  Frame *Top = nullptr;
  llvm::SmallVector<const llvm::Instruction *> Calls;
  unsigned Barriers = 0, ArmDepth = 0;
  bool Ended = false;
  Outcome Result;

  /// Each arm that was run, with the call that it was run under.
  llvm::DenseSet<std::pair<const llvm::Value *, const llvm::Value *>> ArmsSeen;
  /// The least and greatest offsets of each access.
  llvm::DenseMap<const Access *, std::pair<int64_t, int64_t>> Extents;
  uint64_t LastProgress = 0;
};

} // namespace smemguard

#endif
