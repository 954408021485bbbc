//===- FindTest.cpp - Find the conditions of an entry test ----------------===//
//
// One failing condition sends the whole kernel or loop down its checked copy,
// so only those that a correct launch should meet go in the test.
//
//===----------------------------------------------------------------------===//

#include "Assume.h"
#include "EntryTest.h"
#include "smemguard/Analysis/Proof/Describe.h"
#include "smemguard/Support/Debug.h"
#include "smemguard/Support/Target.h"
#include "llvm/Analysis/LoopInfo.h"

#define DEBUG_TYPE "bounds"

using namespace llvm;
using namespace smemguard;

static constexpr unsigned MaxConditions = 24;

/// The `x % m` or `x & m` that \p C holds equal or unequal to something, if
/// any.
static BinaryOperator *testedRemainder(const Condition &C) {
  auto *Rest = dyn_cast<BinaryOperator>(C.Left);
  return Rest && CmpInst::isEquality(C.Predicate) &&
                 (Rest->isIntDivRem() || Rest->getOpcode() == Instruction::And)
             ? Rest
             : nullptr;
}

/// Whether a guard of \p S picks threads by a remainder, as `t % step == 0`
/// does, such that the prover cannot tell which is the last to take part.
static bool skipsThreads(const BoundsSite &S, Prover &P) {
  const ProofContext &Ctx = P.context();
  auto IsInOffset = [&](Value *V) {
    SmallVector<AtomId, 8> Used = P.symbols().exact(S.At.Offset).atoms();
    return all_of(P.symbols().modular(V).atoms(),
                  [&](AtomId X) { return is_contained(Used, X); });
  };
  return any_of(
      Ctx.conditionsAt({S.A.I->getParent()}), [&](const Condition &C) {
        BinaryOperator *Picks = testedRemainder(C);
        if (!Picks || Ctx.isUniform(Picks))
          return false;
        if (disjointOperands(C) && all_of(Picks->operand_values(), IsInOffset))
          return false;
        auto *By = dyn_cast<ConstantInt>(Picks->getOperand(1));
        if (By && By->getValue() == 31)
          return false;
        return !By || C.Predicate != CmpInst::ICMP_EQ ||
               !(Picks->isIntDivRem() || By->getValue().isShiftedMask()) ||
               !Interval::of(P.ranges().of(Picks->getOperand(0)))
                    .fitsSigned(30);
      });
}

/// Whether \p S may be the wide path of `if (n % 4 == 0)`, whose alignment
/// other launches need not have.
static bool choosesByRemainder(const BoundsSite &S, const ProofContext &Ctx) {
  return any_of(Ctx.conditionsAt({S.A.I->getParent()}), testedRemainder);
}

static bool isPlausible(const Fact &F, Prover &P) {
  const ProofContext &Ctx = P.context();
  // Hardly any block is narrower than 16, or than 4 if it has rows.
  auto Modest = [&](const Atom &A) {
    if (A.V == Ctx.dynamicSize())
      return Interval{0, LargestBlockBytes};
    Interval Range = A.Range;
    if (A.V == Ctx.extentOf(Ctx.threadIndex(0)))
      Range.Low = std::clamp<Interval::Number>(
          Ctx.threadIndex(1)->use_empty() ? 16 : 4, Range.Low, Range.High);
    return Range;
  };
  return !F.Loose && P.symbols().evaluate(F.P, Modest).High >= 0;
}

namespace {
struct Covered {
  SmallVector<BoundsSite *> InRange, Aligned;
};
} // namespace

/// Fills in the conditions of \p Test, and returns the sites that it serves.
static Covered derive(EntryTest &Test, ArrayRef<BoundsSite *> Open,
                      const SharedVariables &Vars) {
  SiteProver &P = *Test.Proof;
  Symbols &Terms = P.symbols();
  std::vector<Polynomial> &Kept = Test.Conditions;
  auto Keep = [&](const BoundsSite &S, const Needs &Needed) {
    for (const Fact &F : Needed) {
      Polynomial New = F.P.primitive();
      LLVM_DEBUG(dbgs() << S.sourceKey() << " needs "
                        << describeCondition(Terms, New) << '\n');
      auto Implies = [&](const Polynomial &A, const Polynomial &B) {
        return Terms.range(B - A).Low >= 0;
      };
      if (any_of(Kept, [&](auto &Old) { return Implies(Old, New); }))
        continue;
      erase_if(Kept, [&](auto &Old) { return Implies(New, Old); });
      Kept.push_back(New);
    }
  };

  Covered Found;
  SmallVector<BoundsSite *> Doubtful;
  for (BoundsSite *S : Open) {
    std::optional<Needs> Needed =
        S->Range == Verdict::InPlace ? P.toFit(*S) : Needs();
    if (!Needed)
      continue;
    if (!Needed->empty() &&
        (!all_of(*Needed, [&](const Fact &F) { return isPlausible(F, P); }) ||
         skipsThreads(*S, P) || Kept.size() >= MaxConditions)) {
      LLVM_DEBUG(for (const Fact &F : *Needed) dbgs()
                 << S->sourceKey() << " may not meet "
                 << describeCondition(Terms, F.P.primitive()) << '\n');
      Doubtful.push_back(S);
      continue;
    }
    Keep(*S, *Needed);
    Found.InRange.push_back(S);
  }

  // What the other sites demand anyway may be enough for these.
  Kept = P.assumeAll(Kept);
  P.forgetAnswers();
  for (BoundsSite *S : Doubtful)
    if (std::optional<Needs> Needed = P.toFit(*S); Needed && Needed->empty())
      Found.InRange.push_back(S);

  for (BoundsSite *S : Found.InRange) {
    if (S->Alignment == Verdict::InPlace) {
      std::optional<Needs> Needed = P.toAlign(*S);
      auto Starts = P.underaligned(*S);
      const SharedVariable *Named = S->nameableVariable(Vars);
      bool CanTestStart = Named && Named->K == SharedVariable::Static;
      if (!Needed || (!Starts.empty() && !CanTestStart))
        continue;
      bool AsksMore = !Needed->empty() || !Starts.empty();
      if (AsksMore &&
          (choosesByRemainder(*S, P.context()) || Kept.size() >= MaxConditions))
        continue;
      Keep(*S, *Needed);
      for (const SharedVariable *Var : Starts)
        Test.Starts[Var] = std::max(Test.Starts[Var], S->A.Alignment);
    }
    Found.Aligned.push_back(S);
  }
  return Found;
}

/// Moves the conditions on one value, such as blockDim.x <= 256, into \p Taken,
/// where they narrow ranges too. Returns whether there were any.
static bool absorb(const EntryTest &Test, Assumptions &Taken) {
  bool Any = false;
  Symbols &Terms = Test.Proof->symbols();
  for (const Polynomial &C : Test.Conditions) {
    SmallSetVector<const Atom *, 2> Values;
    Terms.evaluate(C,
                   [&](const Atom &A) { return Values.insert(&A), A.Range; });
    // One such as n / 8 > (n - 1) / 8 or n % 8 <= 0 holds now and then, and
    // sets no limit.
    bool Rises =
        any_of(C.variablePart().terms(), [&](const Polynomial::Term &T) {
          return T.Coefficient > 0 || Terms[T.Atoms[0]].K == Atom::Remainder;
        });
    if (Rises || Values.size() != 1 || Values[0]->K != Atom::Signed ||
        !Values[0]->Range.fitsSigned(32))
      continue;
    const Atom &A = *Values[0];
    int64_t Least = A.Range.Low, Most = Least - 1;
    for (int64_t Step = int64_t(1) << 31; Step; Step /= 2)
      if (Terms
              .evaluate(
                  C, [&](const Atom &) { return Interval{Least, Most + Step}; })
              .Low >= 0)
        Most += Step;
    if (Most < Least || Most >= A.Range.High)
      continue;
    unsigned Width = A.V->getType()->getIntegerBitWidth();
    ConstantRange New(APInt(Width, Least, true), APInt(Width, Most + 1, true));
    ConstantRange &Old = Taken.try_emplace(A.V, New).first->second;
    Old = Old.intersectWith(New, ConstantRange::Signed);
    Any = true;
  }
  return Any;
}

std::optional<EntryTest> EntryTest::find(ArrayRef<BoundsSite *> Open,
                                         const SharedVariables &Vars,
                                         Prover &Plain, Prover *Outer) {
  const ProofContext &Ctx = Plain.context();
  auto Assuming = [&](Assumptions Taken) {
    return EntryTest{std::make_unique<SiteProver>(
        Open, Vars, Ctx, std::move(Taken), Outer ? &Outer->ranges() : nullptr)};
  };
  EntryTest Test = Assuming(assumeSmall(Open, Plain, Outer));
  Covered Safe = derive(Test, Open, Vars);
  if (Safe.InRange.empty())
    return std::nullopt;
  // Again, without what was assumed in vain and with what was learnt.
  Assumptions Fewer = assumeSmall(Safe.InRange, Plain, Outer);
  bool Dropped = Fewer.size() != Test.Proof->assumptions().size();
  if (absorb(Test, Fewer) || Dropped) {
    Test = Assuming(std::move(Fewer));
    Safe = derive(Test, Open, Vars);
  }

  // A copy is not worth it for a few tests that each run once, unless they are
  // the last: ptxas makes better code of a body that calls no report.
  DenseSet<std::pair<unsigned, BasicBlock *>> Tests;
  unsigned Saved = !Outer && Safe.Aligned.size() == Open.size() ? 4 : 0;
  for (BoundsSite *S : Safe.Aligned)
    if (!S->Family || Tests.insert({S->Family, S->A.I->getParent()}).second)
      Saved += Ctx.loops().getLoopFor(S->A.I->getParent()) ? 16 : 1;
  if (Saved <= Test.Conditions.size() + Test.Proof->assumptions().size() + 1)
    return std::nullopt;
  Verdict Given = Outer ? Verdict::AtLoop : Verdict::AtEntry;
  for (BoundsSite *S : Safe.InRange)
    S->Range = std::min(S->Range, Given);
  for (BoundsSite *S : Safe.Aligned)
    S->Alignment = std::min(S->Alignment, Given);
  return Test;
}
