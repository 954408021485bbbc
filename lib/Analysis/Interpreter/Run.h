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
  /// How often in a row a branch has gone its first way, and since which step.
  struct Trips {
    unsigned Count = 0;
    uint64_t Since = 0;
  };
  struct Frame {
    llvm::SmallDenseMap<const llvm::Value *, Datum, 16> Values;
    llvm::SmallDenseMap<const llvm::BasicBlock *, Trips, 4> BranchesSeen;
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
  bool hasLoopedEnough(llvm::BasicBlock &BB, bool GoesFirstWay);
  bool visitArms(llvm::BasicBlock &BB, const Region &R, const Datum &Test);
  void visitArm(Edge E, const Region &R);
  void skip(const Region &R, bool Visited);

  // Together.cpp
  bool isTogether() const { return T.Undecided == Arms::Together; }
  void meet(Meeting::Kind K, const llvm::Instruction &At, unsigned Effects);
  void visitTogether(llvm::BasicBlock &BB, const Region &R);
  void noteSkipped(llvm::BasicBlock &BB, const Region &R);
  void clobberThrough(llvm::Value *Object, bool ByCallee, unsigned Depth = 0);
  void noteStore(llvm::Instruction &I);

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
  /// How many touches and meetings there have been.
  uint64_t Events = 0;
  bool Ended = false;
  Outcome Result;

  /// How often each arm was run, by the call that it was run under.
  llvm::DenseMap<std::pair<const llvm::Value *, const llvm::Value *>, unsigned>
      ArmsSeen;
  /// The least and greatest offsets of each access.
  llvm::DenseMap<const Access *, std::pair<int64_t, int64_t>> Extents;
  uint64_t LastProgress = 0;
};

} // namespace smemguard

#endif
