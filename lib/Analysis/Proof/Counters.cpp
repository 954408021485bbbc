//===- Counters.cpp - Counters that start again or stop -------------------===//
//
// A pipeline takes its buffers in turn:
//
//   offset += 128;
//   if (++stage == 3) stage = 0, offset -= 3 * 128;
//
// Whichever way the test goes, `offset - 128 * stage` stays what it was.
//
//===----------------------------------------------------------------------===//

#include "smemguard/Analysis/Proof/Counters.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace smemguard;

static constexpr unsigned MaxDepth = 12, MaxBits = 24;

namespace {

/// A constant that is added to a phi, or that takes its place.
struct Move {
  bool IsRelative;
  int64_t By;
};

/// What becomes of a phi in an iteration in which one test has a known result.
struct Iteration {
  PHINode *Phi;
  bool Holds;
  /// If null, it becomes the first that a select depends on.
  Value *&Test;

  std::optional<Move> follow(Value *V, unsigned Depth = MaxDepth);
};

} // namespace

std::optional<Move> Iteration::follow(Value *V, unsigned Depth) {
  Value *L, *R, *Condition;
  const APInt *C;
  if (V == Phi)
    return Move{true, 0};
  if (match(V, m_APInt(C)) && C->isSignedIntN(MaxBits))
    return Move{false, C->getSExtValue()};
  if (!Depth || width(V) < 32)
    return std::nullopt;
  if (match(V, m_Select(m_Value(Condition), m_Value(L), m_Value(R)))) {
    Test = Test ? Test : Condition;
    return Condition == Test ? follow(Holds ? L : R, Depth - 1) : std::nullopt;
  }
  if (match(V, m_SExt(m_Value(L))))
    return follow(L, Depth - 1);
  if (!match(V, m_Add(m_Value(L), m_Value(R))))
    return std::nullopt;
  std::optional<Move> A = follow(L, Depth - 1),
                      B = A ? follow(R, Depth / 2) : std::nullopt;
  if (!B || (A->IsRelative && B->IsRelative))
    return std::nullopt;
  return Move{A->IsRelative || B->IsRelative, A->By + B->By};
}

std::optional<Stages> Stages::endedBy(Value *Test, const ProofContext &Ctx) {
  CmpPredicate Predicate;
  Value *Tested, *Stage;
  const APInt *End;
  if (!match(Test, m_ICmp(Predicate, m_Value(Tested), m_APInt(End))) ||
      !ICmpInst::isEquality(Predicate) || !End->isIntN(MaxBits))
    return std::nullopt;
  bool Leads = match(Tested, m_Add(m_Value(Stage), m_One()));
  std::optional<Recurrence> Counter = Ctx.recurrence(Leads ? Stage : Tested);
  auto *First = Counter ? dyn_cast<ConstantInt>(Counter->First) : nullptr;
  int64_t Count = End->getSExtValue() + !Leads;
  if (!First || Count < 1 || First->getValue().uge(Count))
    return std::nullopt;
  bool Wraps = Predicate == CmpInst::ICMP_EQ;
  std::optional<Move> Reset = Iteration{Counter->Phi, Wraps, Test}.follow(
                          Counter->Next),
                      Step = Iteration{Counter->Phi, !Wraps, Test}.follow(
                          Counter->Next);
  if (!Reset || Reset->IsRelative || Reset->By || !Step || !Step->IsRelative ||
      Step->By != 1)
    return std::nullopt;
  return Stages{*Counter, Count, Wraps};
}

std::optional<Ring> Ring::of(const Recurrence &R, const ProofContext &Ctx) {
  Value *Test = nullptr;
  std::optional<Move> Back = Iteration{R.Phi, true, Test}.follow(R.Next),
                      On = Iteration{R.Phi, false, Test}.follow(R.Next);
  std::optional<Stages> Of = Test ? Stages::endedBy(Test, Ctx) : std::nullopt;
  if (!Of || Of->Counter.L != R.L || !Back || !Back->IsRelative || !On ||
      !On->IsRelative)
    return std::nullopt;
  if (!Of->WrapsIf)
    std::swap(Back, On);
  if (Back->By != (1 - Of->Count) * On->By)
    return std::nullopt;
  return Ring{Of->Counter, On->By};
}

std::optional<Saturating> Saturating::of(Value *V) {
  Value *Count, *Test, *Limit;
  CmpPredicate Predicate;
  bool Adds = match(V, m_c_Add(m_Value(Count), m_ZExt(m_Value(Test))));
  if (!Adds && !match(V, m_c_Add(m_Value(Count), m_SExt(m_Value(Test)))))
    return std::nullopt;
  Value *Negated;
  bool IsNegated = match(Test, m_Not(m_Value(Negated)));
  if (!match(IsNegated ? Negated : Test,
             m_c_ICmp(Predicate, m_Specific(Count), m_Value(Limit))))
    return std::nullopt;
  // Taking away `Count >= Limit` is adding its opposite, less 1.
  CmpInst::Predicate Below = Predicate;
  if (Adds == IsNegated)
    Below = CmpInst::getInversePredicate(Below);
  if (!ICmpInst::isLT(Below))
    return std::nullopt;
  return Saturating{{Below, Count, Limit}, Adds ? 0 : -1};
}
