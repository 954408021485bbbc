//===- SiteProver.h - When is a site safe? ----------------------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_BOUNDS_SITEPROVER_H
#define SMEMGUARD_INSTRUMENTATION_BOUNDS_SITEPROVER_H

#include "BoundsSite.h"
#include "smemguard/Analysis/Proof/Prover.h"

namespace smemguard {

/// Uniform polynomials, each of which must not be negative.
using Needs = llvm::SmallVector<Fact, 2>;

/// A prover that is asked about sites, and remembers its answers.
class SiteProver : public Prover {
public:
  /// For a \p Ctx within a loop, \p Outer has the ranges of the whole function.
  SiteProver(llvm::ArrayRef<BoundsSite *> Sites, const SharedVariables &Vars,
             const ProofContext &Ctx, Assumptions Taken = {},
             const Ranges *Outer = nullptr);

  /// What it takes for \p S to be in range.
  std::optional<Needs> toFit(const BoundsSite &S);
  /// What it takes for its offset to be aligned.
  std::optional<Needs> toAlign(const BoundsSite &S);
  /// Its variables that ask for less alignment than it needs, as an array of
  /// float does that is read as float4. They may lie well all the same.
  llvm::SmallVector<const SharedVariable *, 1>
  underaligned(const BoundsSite &S) const;
  /// What it takes for none of \p Goals to be negative.
  std::optional<Needs> ask(llvm::ArrayRef<Polynomial> Goals, Point At);
  void forgetAnswers() { Asked.clear(); }

private:
  /// As ask, where \p Offset is a multiple of \p Unit.
  std::optional<Needs> askAligned(llvm::ArrayRef<Polynomial> Goals, Point At,
                                  const Polynomial &Offset, int64_t Unit);

  const SharedVariables &Vars;
  /// By block and variable part, the goal with the least constant that was
  /// asked and what came of it.
  std::map<std::pair<llvm::BasicBlock *, Polynomial>,
           std::pair<int64_t, std::optional<Fact>>>
      Asked;
};

} // namespace smemguard

#endif
