//===- Prover.h - When is a polynomial not negative? ------------*- C++ -*-===//
//
// Eliminates the atoms that differ between threads or iterations, one at a
// time, by their worst case. What is left is true, or a condition on the
// launch:
//
//   dynamic - 4*(tid + s) - 4 >= 0      where tid < s and s <= blockDim/2
//   dynamic - 8*s >= 0
//   dynamic - 8*(blockDim/2) >= 0
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_ANALYSIS_PROOF_PROVER_H
#define SMEMGUARD_ANALYSIS_PROOF_PROVER_H

#include "smemguard/Analysis/Proof/Counters.h"
#include "smemguard/Analysis/Proof/Symbols.h"

namespace smemguard {

/// A polynomial that is not negative.
struct Fact {
  Polynomial P;
  /// Whether the program is likely to stay well clear of the bound, so that a
  /// condition drawn from it may fail for a correct launch.
  bool Loose = false;
  /// If set, the fact is worth using only where it rids a goal of all these.
  llvm::SmallVector<AtomId, 2> Cancels;
};

class Prover {
public:
  Prover(const ProofContext &Ctx, llvm::ArrayRef<llvm::Value *> Roots,
         Assumptions Taken, const Ranges *Outer = nullptr)
      : Ctx(Ctx), Assumed(std::move(Taken)),
        Numeric(Ctx, Roots, Assumed, Outer), Terms(Ctx, Numeric) {}

  const ProofContext &context() const { return Ctx; }
  const Assumptions &assumptions() const { return Assumed; }
  const Ranges &ranges() const { return Numeric; }
  Symbols &symbols() { return Terms; }

  /// A uniform polynomial such that, if it is not negative, nor is \p Goal at
  /// \p P; zero if that always holds.
  std::optional<Fact> conditionFor(const Polynomial &Goal, Point P);
  bool holds(const Polynomial &Goal, Point P);
  /// Takes uniform polynomials to be not negative from now on. Returns those
  /// that the others do not imply.
  std::vector<Polynomial> assumeAll(std::vector<Polynomial> Conditions);

private:
  class Search;
  using Facts = llvm::SmallVector<Fact, 4>;

  /// A uniform polynomial that is at least \p Of at \p P.
  std::optional<Fact> upperBound(const Polynomial &Of, Point P,
                                 bool ShunLoose = true);

  const Facts &factsAt(Point P);
  const Facts &factsOf(AtomId X);
  void addConditionFacts(const Condition &C, Point P, Facts &Out);
  void addWindowFacts(llvm::ArrayRef<Condition> Conditions, Facts &Out);
  void addDividendFacts(Facts &Out);
  const Facts &quotientFacts(AtomId X, Point P);
  void addValueFacts(llvm::Value &V, const Polynomial &X, Facts &Out);
  void addMaskFacts(llvm::Instruction &I, const Polynomial &X, Facts &Out);
  std::optional<Saturating> saturating(llvm::Value *V) const;
  void addChoiceFacts(llvm::Instruction &I, const Polynomial &X, Facts &Out);
  void addLoopFacts(const Recurrence &R, const Polynomial &X, Facts &Out);
  void addLimitFact(const Recurrence &R, const Polynomial &X, const Fact &Back,
                    Facts &Out);
  bool variesIn(AtomId X, const llvm::Loop &L) const;
  bool hasLooseRange(AtomId X);
  bool countsToData(const Recurrence &R);

  const ProofContext &Ctx;
  Assumptions Assumed;
  Ranges Numeric;
  Symbols Terms;
  Facts Given;
  std::map<AtomId, Facts> AtomFacts;
  std::map<std::pair<llvm::BasicBlock *, llvm::BasicBlock *>, Facts> PointFacts;
  using AtomAtPoint =
      std::tuple<AtomId, llvm::BasicBlock *, llvm::BasicBlock *>;
  std::map<AtomAtPoint, Facts> QuotientFacts;
  std::map<AtomAtPoint, std::optional<Polynomial>> Unwrapped;
  /// How many searches are under way; facts are found by searching too.
  unsigned Nesting = 0;
  unsigned QuestionSteps = 0;
};

} // namespace smemguard

#endif
