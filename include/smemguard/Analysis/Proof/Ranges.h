//===- Ranges.h - The range and low bits of integers ------------*- C++ -*-===//
//
// Abstract interpretation of the integers that some roots depend on. It exists
// beside LLVM's own analyses because those trust nsw, nuw, exact, disjoint and
// llvm.assume, all of which a faulty program breaks. Here arithmetic wraps.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_ANALYSIS_PROOF_RANGES_H
#define SMEMGUARD_ANALYSIS_PROOF_RANGES_H

#include "smemguard/Analysis/Proof/Context.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/KnownBits.h"

namespace smemguard {

inline unsigned width(const llvm::Value *Integer) {
  return Integer->getType()->getIntegerBitWidth();
}

/// The operand of a shuffle that gives every lane the value of lane 0.
llvm::Value *broadcastValue(llvm::Instruction &I);

/// Ranges that uniform values are taken to be in; the entry test makes sure.
using Assumptions = llvm::MapVector<llvm::Value *, llvm::ConstantRange>;

class Ranges {
public:
  /// For a \p Ctx within a loop, \p Outer has the ranges of what is outside.
  Ranges(const ProofContext &Ctx, llvm::ArrayRef<llvm::Value *> Roots,
         const Assumptions &Assumed, const Ranges *Outer = nullptr);

  /// Wherever \p V is available. For a uniform value, at the entry too.
  llvm::ConstantRange of(llvm::Value *V) const;
  llvm::ConstantRange at(llvm::Value *V, Point P) const;
  llvm::KnownBits bits(llvm::Value *V) const;
  /// As ProofContext::conditionsAt, but the `i != n` of a counted loop is the
  /// `i < n` that it stands for.
  llvm::SmallVector<Condition, 8> conditionsAt(Point P) const;
  /// Whether \p Or never has a bit set in both operands.
  bool isDisjoint(llvm::Instruction &Or) const;
  /// The recurrence with a fixed step that the loop of \p Of tests to end.
  std::optional<Recurrence> counterOf(const Recurrence &Of) const;

private:
  struct State {
    llvm::ConstantRange Range;
    /// Only a run of low bits; the range gives the high ones.
    llvm::KnownBits Low;
    unsigned Growth = 0;
  };

  void slice(llvm::ArrayRef<llvm::Value *> Roots);
  bool update(llvm::Instruction &I, bool Narrowing);
  llvm::ConstantRange evaluate(llvm::Instruction &I) const;
  llvm::ConstantRange evaluatePhi(llvm::PHINode &Phi) const;
  llvm::KnownBits evaluateBits(llvm::Instruction &I) const;
  llvm::ConstantRange refine(llvm::Value *V,
                             llvm::ArrayRef<Condition> Known) const;
  llvm::ConstantRange refineThrough(llvm::Value *V,
                                    llvm::ArrayRef<Condition> Known) const;
  bool isKnown(Condition Goal, Point P) const;
  Condition orderLoopTest(Condition C, Point Back) const;

  const ProofContext &Ctx;
  const Assumptions &Assumed;
  const Ranges *Outer;
  llvm::DenseMap<llvm::Value *, State> States;
  /// Values that some condition in the slice speaks of.
  llvm::DenseSet<llvm::Value *> Tested;
};

} // namespace smemguard

#endif
