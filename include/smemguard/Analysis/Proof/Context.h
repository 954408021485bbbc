//===- Context.h - What a function's shape tells of its values --*- C++ -*-===//

#ifndef SMEMGUARD_ANALYSIS_PROOF_CONTEXT_H
#define SMEMGUARD_ANALYSIS_PROOF_CONTEXT_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Instructions.h"

namespace llvm {
class DominatorTree;
class Loop;
class LoopInfo;
} // namespace llvm

namespace smemguard {

/// A comparison of integers that is known to hold.
struct Condition {
  llvm::CmpInst::Predicate Predicate;
  llvm::Value *Left, *Right;
};

/// If \p C says that two variables have no bit in common, their `and`.
llvm::BinaryOperator *disjointOperands(const Condition &C);

/// A place in the code: a block or, with To, the edge that leaves it.
struct Point {
  llvm::BasicBlock *Block = nullptr, *To = nullptr;
};

/// A loop's phi, with its first value and its value in the next iteration.
struct Recurrence {
  llvm::PHINode *Phi;
  llvm::Loop *L;
  llvm::Value *First, *Next;
  Point Entry, Back;
  /// If Next is Phi plus the same amount in every iteration, that amount.
  llvm::Value *Step = nullptr;
};

class ProofContext {
public:
  /// Of each of launchRegisters(), it knows the first read in the entry block.
  ProofContext(llvm::Function &F, llvm::DominatorTree &DT, llvm::LoopInfo &LI);
  static llvm::ArrayRef<llvm::Intrinsic::ID> launchRegisters();

  /// Whether \p L ends only by comparing a counter, which has a constant step,
  /// with a value from outside.
  bool isCounted(const llvm::Loop &L) const { return endOf(L).has_value(); }
  /// The context of the counted loop \p L, as if it were a function of its own:
  /// values from outside are uniform, and are not taken apart.
  ProofContext within(llvm::Loop &L) const;
  bool isInLoop() const { return Scope; }
  bool isOutside(const llvm::Value *V) const;
  /// Within a loop that ends at `i != n`, that `i` starts on the near side of
  /// `n`. Proofs count on it, so the loop's entry test must make sure.
  std::optional<Condition> premise() const { return Premise; }

  llvm::Function &function() const { return F; }
  const llvm::DominatorTree &dominators() const { return DT; }
  const llvm::LoopInfo &loops() const { return LI; }
  llvm::ArrayRef<llvm::BasicBlock *> blocks() const { return Order; }
  llvm::Value *dynamicSize() const { return DynamicSize; }
  llvm::Value *threadIndex(unsigned Axis) const { return ThreadIndex[Axis]; }
  /// For threadIdx.x, blockDim.x; and so on.
  llvm::Value *extentOf(const llvm::Value *Index) const {
    return Extents.lookup(Index);
  }
  /// What the hardware and the launch bounds allow a special register to be,
  /// or what is known of a result of inline PTX.
  std::optional<llvm::ConstantRange> registerRange(const llvm::Value *V) const;

  /// Higher for an instruction that is defined later.
  unsigned position(const llvm::Value *V) const { return Positions.lookup(V); }

  /// The nearest conditions that hold at \p P, nearest first.
  llvm::SmallVector<Condition, 8> conditionsAt(Point P) const;
  std::optional<Recurrence> recurrence(llvm::Value *V) const;
  bool runsEveryIteration(const llvm::Instruction &I,
                          const Recurrence &R) const;
  /// Whether \p V has the same value in every iteration of \p L.
  bool isInvariant(llvm::Value *V, const llvm::Loop &L,
                   unsigned Depth = 6) const;

  /// Whether all threads of a block agree on \p V, and it can be computed at
  /// the function's entry.
  bool isUniform(const llvm::Value *V) const {
    return Uniform.contains(V) || isOutside(V);
  }
  /// For a uniform value, whether it differs from block to block.
  bool dependsOnBlock(const llvm::Value *V) const { return Uniform.lookup(V); }
  /// Where the conditions come from that \p I may count on. A uniform value has
  /// none, since what is said of it must hold at the function's entry too.
  Point pointOf(llvm::Instruction &I) const {
    return {isUniform(&I) ? nullptr : I.getParent()};
  }

private:
  llvm::SmallVector<Condition, 8> edgeConditions(Point Edge) const;
  void findRegisters();
  void findUniform(llvm::Instruction &I);
  /// The counter of \p L, and the condition with it on the left to go round.
  std::optional<std::pair<Recurrence, Condition>>
  endOf(const llvm::Loop &L) const;

  llvm::Function &F;
  llvm::DominatorTree &DT;
  llvm::LoopInfo &LI;
  llvm::Loop *Scope = nullptr;
  std::optional<Condition> Premise;
  std::vector<llvm::BasicBlock *> Order;
  llvm::Value *DynamicSize = nullptr, *ThreadIndex[3] = {};
  llvm::DenseMap<const llvm::Value *, llvm::Value *> Extents;
  llvm::DenseMap<const llvm::Value *, llvm::ConstantRange> RegisterRanges;
  llvm::DenseMap<const llvm::Value *, bool> Uniform;
  llvm::DenseMap<const llvm::Value *, unsigned> Positions;
  /// Conditions form a tree; each links to the one that held before it.
  std::vector<std::pair<Condition, int>> Links;
  llvm::DenseMap<const llvm::BasicBlock *, int> Nearest;
};

} // namespace smemguard

#endif
