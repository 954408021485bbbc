//===- Interpreter.h - Runs one thread at compile time ----------*- C++ -*-===//
//
// Follows a thread through branches, calls and stack slots for as far as its
// indices and the launch's constants decide, so every access that it shows is
// one that the thread makes. At a branch that cannot be decided it forgets what
// the arms may write and goes on from where they meet.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_ANALYSIS_INTERPRETER_INTERPRETER_H
#define SMEMGUARD_ANALYSIS_INTERPRETER_INTERPRETER_H

#include "smemguard/Analysis/Interpreter/Regions.h"
#include "smemguard/Analysis/Interpreter/State.h"
#include "smemguard/Analysis/Memory/Accesses.h"
#include "smemguard/IR/SourceFacts.h"

namespace smemguard {

using Dim3 = std::array<Fixed, 3>;

/// What to do with the arms of a branch that cannot be decided.
enum class Arms {
  Skip,
  /// Run each once, knowing nothing that depends on how it was reached. What an
  /// access does then, it does whenever its arm runs.
  Afresh,
  /// Run one, once, if it is a loop's body or a range of threads takes it.
  Likely,
  /// Run those that hold a barrier, which all threads must take together, and
  /// tell the Observer of all that may order threads or write shared memory.
  Together,
};

/// The value of an integer argument, or of a member of one that is a struct.
struct Given {
  unsigned Number;
  uint64_t Offset;
  unsigned Bits;
  int64_t Value;
  bool IsGuess;

  bool operator<(const Given &Other) const {
    return std::tie(Number, Offset, Value) <
           std::tie(Other.Number, Other.Offset, Other.Value);
  }
};

struct Thread {
  Dim3 ThreadIdx, BlockIdx, BlockDim, GridDim;
  llvm::ArrayRef<Fixed> Arguments;
  Arms Undecided = Arms::Skip;
  /// The block is made up, so a test of its index is taken to be a guard.
  bool ImaginaryBlock = false;
  /// Besides the Arguments.
  llvm::ArrayRef<Given> More;
  bool GuessedGrid = false;
  /// Under Arms::Together, a loop is left after this many trips if it holds a
  /// barrier, and otherwise after this many steps.
  unsigned LoopTrips = 0, LoopSteps = 0;
};

/// An access to shared memory or to the thread's stack.
struct Touch {
  const Access &What;
  Datum Address;
  uint64_t Bytes;
  /// The stack slot, if Address.Var is null.
  const llvm::AllocaInst *Slot;
  unsigned BarriersPassed;
  /// The calls that led here, outermost first.
  llvm::ArrayRef<const llvm::Instruction *> Calls;
  /// Gives the values of the access's function.
  llvm::function_ref<Datum(llvm::Value *)> ValueOf;
};

/// A place where the thread may be ordered after others.
struct Meeting {
  enum Kind {
    Ran,     ///< At was run.
    Skipped, ///< The code after At, a branch or call, was not.
    Assumed, ///< The thread is taken into an arm of At.
  };
  Kind K;
  const llvm::Instruction &At;
  llvm::ArrayRef<const llvm::Instruction *> Calls;
  unsigned Effects = 0;
  /// The lanes that meet, where that is known.
  Fixed Lanes;
};

class Observer {
public:
  virtual ~Observer() = default;
  virtual void touch(const Touch &T) = 0;
  /// Whether touch() is to be told of \p Slot.
  virtual bool watches(const llvm::AllocaInst &Slot) { return false; }
  /// \p Slot may be written without a touch().
  virtual void loseSight(const llvm::AllocaInst &Slot) {}

  // These are called under Arms::Together alone.
  virtual void meet(const Meeting &M) {}
  /// \p Var, or any variable if it is null, may be set without a touch().
  virtual void clobber(const SharedVariable *Var) {}
  /// A value with these Marks is stored to global memory.
  virtual void publish(unsigned Taints) {}

  /// touch() may set these, as the Marks of what is read, and to end the run.
  unsigned MarksRead = 0;
  bool Done = false;
};

struct Outcome {
  uint64_t Steps = 0;
  /// Equal for threads that took the same branches.
  uint64_t Path = 0;
  /// Of its branches and shared addresses.
  unsigned Taints = 0;
  bool OutOfSteps = false;
  bool SkippedCode = false;
};

class Interpreter {
public:
  Interpreter(const SharedVariables &Vars, llvm::FunctionAnalysisManager &FAM)
      : Vars(Vars), Branches(FAM) {}

  Outcome run(llvm::Function &F, const Thread &T, Observer &Watcher,
              uint64_t MaxSteps);
  unsigned effectsOf(llvm::Instruction &I) { return Branches.effectsOf(I); }

private:
  class Run;
  const SharedVariables &Vars;
  Regions Branches;
  std::map<const llvm::Instruction *, llvm::SmallVector<Access, 2>> Accesses;
  llvm::DenseMap<const llvm::Value *, Datum> Constants;
};

} // namespace smemguard

#endif
