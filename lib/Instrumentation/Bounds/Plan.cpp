//===- Plan.cpp - Decide how each site is made safe -----------------------===//
//
// First with no assumption, which gives the proved sites. Then for the rest,
// taking the sizes in their offsets to be small and not negative, so that
// arithmetic on them does not wrap. One failing condition sends the whole
// kernel down the checked body, so only those that a correct launch should meet
// go in the entry test.
//
//===----------------------------------------------------------------------===//

#include "Plan.h"
#include "smemguard/Analysis/Proof/Describe.h"
#include "smemguard/Support/Debug.h"
#include "smemguard/Support/Target.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IntrinsicInst.h"

#define DEBUG_TYPE "bounds"

using namespace llvm;
using namespace smemguard;

/// No size is taken to be larger than shared memory, and no factor so large
/// that the product of two wraps.
static constexpr unsigned SizeBits = 18, FactorBits = 14;
static constexpr unsigned MaxConditions = 24;

namespace {

class Planner {
public:
  Planner(MutableArrayRef<BoundsSite> Sites, const SharedVariables &Vars,
          const ProofContext &Ctx)
      : Sites(Sites), Vars(Vars), Ctx(Ctx) {}

  void proveOutright();
  void findNarrow(bool FaultsStop);
  std::optional<EntryTest> proveAtEntry();

private:
  std::unique_ptr<Prover> newProver(Assumptions Taken) const;
  std::optional<SmallVector<Fact, 2>> conditions(Prover &P,
                                                 const BoundsSite &S);
  std::optional<SmallVector<Fact, 2>> ask(Prover &P, ArrayRef<Polynomial> Goals,
                                          Point At);
  void dropProvedSides(BoundsSite &S);
  bool isAligned(const Prover &P, const BoundsSite &S) const;
  Assumptions assumptionsFor(ArrayRef<BoundsSite *> Chosen);
  void assumeSmall(Value *V, unsigned Bits, Assumptions &Out,
                   bool Positive = false);
  void assumeSmall(const Polynomial &P, unsigned Bits, Assumptions &Out);
  SmallVector<BoundsSite *> derive(EntryTest &Test,
                                   ArrayRef<BoundsSite *> Candidates);

  MutableArrayRef<BoundsSite> Sites;
  const SharedVariables &Vars;
  const ProofContext &Ctx;
  std::unique_ptr<Prover> Plain;
  DenseSet<std::tuple<Value *, unsigned, unsigned>> Visited;
  /// For the prover in use: by block and variable part, the goal with the least
  /// constant that was asked and what came of it.
  std::map<std::pair<BasicBlock *, Polynomial>,
           std::pair<int64_t, std::optional<Fact>>>
      Asked;
};

} // namespace

static bool isProvable(const BoundsSite &S) {
  return S.IsSubscript || !S.mayBeUnknown();
}

std::unique_ptr<Prover> Planner::newProver(Assumptions Taken) const {
  SmallVector<Value *> Roots;
  for (const BoundsSite &S : Sites)
    if (isProvable(S) && S.verdict() != Verdict::Proved) {
      Roots.push_back(S.At.Offset);
      for (Value *V : {S.Bytes, S.Size, S.Part.Start, S.Part.End})
        if (V && !isa<Constant>(V))
          Roots.push_back(V);
    }
  return std::make_unique<Prover>(Ctx, Roots, std::move(Taken));
}

bool Planner::isAligned(const Prover &P, const BoundsSite &S) const {
  if (S.Period)
    return false;
  if (S.A.Alignment == 1)
    return true;
  return !S.mayBeUnknown() &&
         P.ranges().bits(S.At.Offset).countMinTrailingZeros() >=
             Log2(S.A.Alignment) &&
         all_of(S.From.Variables, [&](unsigned Id) {
           return startAlignment(Vars[Id]) >= S.A.Alignment;
         });
}

/// What the launch must meet for \p S to be in range.
std::optional<SmallVector<Fact, 2>> Planner::conditions(Prover &P,
                                                        const BoundsSite &S) {
  Symbols &Terms = P.symbols();
  Point At{S.A.I->getParent()};
  Polynomial Offset = Terms.exact(S.At.Offset);
  Polynomial Bytes =
      S.Bytes ? Terms.exactUnsigned(S.Bytes, At) : Polynomial(S.width());
  Interval Start = Interval::of(P.ranges().at(S.At.Offset, At));

  SmallVector<Polynomial, 3> Goals;
  if (Start.Low < 0)
    Goals.push_back(Offset);
  auto FitsIn = [&](const Polynomial &Size) {
    if (Start.High + Terms.range(Bytes).High > Terms.range(Size).Low)
      Goals.push_back(Size - Offset - Bytes);
  };
  if (S.Size)
    FitsIn(Terms.exactUnsigned(S.Size, At));
  else
    for (unsigned Id : S.From.Variables)
      FitsIn(Vars[Id].K == SharedVariable::Dynamic
                 ? Terms.exact(Ctx.dynamicSize()) - Vars[Id].Offset
                 : Polynomial(Vars[Id].Size));
  if (S.Part.End)
    FitsIn(Terms.exact(S.Part.End));
  if (S.Part.HasFloor)
    Goals.push_back(Offset - Terms.exact(S.Part.Start));
  return ask(P, Goals, At);
}

std::optional<SmallVector<Fact, 2>>
Planner::ask(Prover &P, ArrayRef<Polynomial> Goals, Point At) {
  SmallVector<Fact, 2> Needed;
  for (const Polynomial &Goal : Goals) {
    if (!Goal.isValid())
      return std::nullopt;
    auto [It, New] = Asked.try_emplace({At.Block, Goal.variablePart()});
    auto &[Constant, Answer] = It->second;
    bool Settled =
        !New && (Goal.constantTerm() == Constant ||
                 (Answer ? Answer->P == 0 && Goal.constantTerm() > Constant
                         : Goal.constantTerm() < Constant));
    if (!Settled)
      It->second = {Goal.constantTerm(), P.conditionFor(Goal, At)};
    if (!Answer)
      return std::nullopt;
    if (!(Answer->P == 0))
      Needed.push_back(*Answer);
  }
  return Needed;
}

/// Leaves of the part of \p S only the sides that it might cross.
void Planner::dropProvedSides(BoundsSite &S) {
  Symbols &Terms = Plain->symbols();
  Polynomial Offset = Terms.exact(S.At.Offset);
  auto Holds = [&](const Polynomial &Goal) {
    auto Needed = ask(*Plain, Goal, {S.A.I->getParent()});
    return Needed && Needed->empty();
  };
  if (S.Part.HasFloor && Holds(Offset - Terms.exact(S.Part.Start)))
    S.Part.HasFloor = false;
  if (!S.Part.HasFloor &&
      (!S.Part.End ||
       (!S.Bytes && Holds(Terms.exact(S.Part.End) - Offset - S.width()))))
    S.Part = {};
}

/// An address in an unknown array, as a base and a constant distance from it.
static std::pair<Value *, int64_t> unknownPosition(const BoundsSite &S) {
  Value *Base = S.A.Address;
  if (!Base->getType()->isPointerTy())
    return {Base, S.A.Displacement};
  const DataLayout &DL = S.A.I->getDataLayout();
  APInt Distance(DL.getIndexTypeSizeInBits(Base->getType()), 0);
  Base = Base->stripAndAccumulateConstantOffsets(DL, Distance, true);
  return {Base, Distance.getSExtValue() + S.A.Displacement};
}

void Planner::proveOutright() {
  Plain = newProver({});
  std::map<std::tuple<Value *, Value *, AddressForm, Polynomial,
                      std::tuple<PartInfo *, Value *, Value *, bool>>,
           unsigned>
      Families;
  for (BoundsSite &S : Sites) {
    if (isAligned(*Plain, S))
      S.Alignment = Verdict::Proved;
    auto Join = [&](auto Place, int64_t Distance) {
      if (!isInt<22>(Distance) || !isUInt<24>(S.width()))
        return;
      auto Key = std::tuple_cat(
          Place, std::make_tuple(std::tuple(S.Part.Info.get(), S.Part.Start,
                                            S.Part.End, S.Part.HasFloor)));
      S.Family = Families.try_emplace(Key, Families.size() + 1).first->second;
      S.Distance = Distance;
    };
    if (!isProvable(S)) {
      if (auto [Base, Distance] = unknownPosition(S); S.From.Variables.empty())
        Join(std::tuple(S.At.Id, Base, S.A.Form, Polynomial()), Distance);
      continue;
    }
    if (S.Part.Info)
      dropProvedSides(S);
    if (auto Needed = conditions(*Plain, S); Needed && Needed->empty())
      S.Range = Verdict::Proved;

    Polynomial Offset = Plain->symbols().modular(S.At.Offset);
    // Only the test of a cluster address overlooks its rank.
    Join(std::tuple(S.At.Id, nullptr, std::max(S.A.Form, AddressForm::Shared),
                    Offset.variablePart()),
         Offset.constantTerm());
  }
}

void Planner::findNarrow(bool FaultsStop) {
  Symbols &Terms = Plain->symbols();
  auto IsModest = [&](const Polynomial &P) {
    return Terms.range(P).fitsSigned(28);
  };
  // A pointer that moves by modest steps, and is checked against its array in
  // every iteration, never gets far from it.
  DenseSet<AtomId> StaysNear;
  for (const BoundsSite &S : Sites) {
    if (!FaultsStop || S.From.Flags || S.Bytes || !S.A.Guards.empty() ||
        S.A.Lanes < 32)
      continue;
    Polynomial Offset = Terms.exact(S.At.Offset);
    for (AtomId Id : Offset.atoms()) {
      Polynomial X = Polynomial::atom(Id);
      std::optional<Recurrence> R = Terms[Id].K == Atom::Signed
                                        ? Ctx.recurrence(Terms[Id].V)
                                        : std::nullopt;
      if (R && Ctx.runsEveryIteration(*S.A.I, *R) && IsModest(Offset - X) &&
          IsModest(Terms.exact(R->First)) &&
          IsModest(Terms.modular(R->Next) - X))
        StaysNear.insert(Id);
    }
  }
  auto RangeOf = [&](AtomId Id) {
    return StaysNear.contains(Id) ? Interval{-(1 << 29), 1 << 29}
                                  : Terms[Id].Range;
  };
  constexpr int64_t Reach = (int64_t(1) << 32) - (1 << 27);
  for (BoundsSite &S : Sites)
    if (isProvable(S) && S.verdict() != Verdict::Proved)
      for (Interval Range :
           {Interval::of(Plain->ranges().of(S.At.Offset)),
            Symbols::range(Terms.modular(S.At.Offset), RangeOf)})
        S.Narrow |= Range.Low > -Reach && Range.High < Reach;
}

void Planner::assumeSmall(const Polynomial &P, unsigned Bits,
                          Assumptions &Out) {
  for (const Polynomial::Term &T : P.terms())
    for (AtomId Id : T.Atoms) {
      if (!Id)
        continue;
      const Atom &A = Plain->symbols()[Id];
      unsigned Limit = T.Atoms[1] ? FactorBits : Bits;
      if (A.V)
        assumeSmall(A.V, Limit, Out);
      else if (A.K != Atom::Remainder)
        for (const Polynomial *Part : {&A.A, &A.B})
          assumeSmall(*Part, SizeBits, Out);
    }
}

/// Finds the uniform values that decide how large \p V gets.
void Planner::assumeSmall(Value *V, unsigned Bits, Assumptions &Out,
                          bool Positive) {
  constexpr unsigned MaxVisited = 2000;
  if (isa<Constant>(V) || !V->getType()->isIntegerTy() ||
      V->getType()->getIntegerBitWidth() > 64 || Visited.size() > MaxVisited ||
      !Visited.insert({V, Bits, Positive}).second)
    return;
  Symbols &Terms = Plain->symbols();
  Polynomial Parts = Terms.modular(V);
  bool IsAtom = Parts.terms().size() == 1 && Parts.atoms().size() == 1 &&
                Terms[Parts.atoms().front()].V == V;
  auto *I = dyn_cast<Instruction>(V);
  unsigned Width = V->getType()->getIntegerBitWidth();
  // Of a quotient it is better to know the operands.
  bool IsOpaque = IsAtom && !(I && I->isIntDivRem());
  if (Ctx.isUniform(V) && (IsOpaque || Positive)) {
    if (Ctx.dependsOnBlock(V) || Width <= Bits + 1)
      return;
    ConstantRange Small(APInt(Width, Positive), APInt(Width, (1 << Bits) + 1));
    if (!Small.contains(Plain->ranges().of(V))) {
      ConstantRange &Taken = Out.try_emplace(V, Small).first->second;
      Taken = Taken.intersectWith(Small);
    }
    return;
  }
  if (!IsAtom)
    assumeSmall(Parts, Bits, Out);
  if (!IsAtom || !I)
    return;

  auto Operand = [&](unsigned N, unsigned Limit, bool Divisor = false) {
    assumeSmall(I->getOperand(N), Limit, Out, Divisor);
  };
  if (I->isIntDivRem()) {
    Operand(1, Bits, /*Divisor=*/true);
    if (I->getOpcode() != Instruction::URem)
      Operand(0, SizeBits);
  } else if (I->getOpcode() == Instruction::And) {
    // One side is a mask, and the other may be anything.
    for (unsigned N : {0, 1})
      if (Ctx.isUniform(I->getOperand(N)) &&
          !Ctx.isUniform(I->getOperand(1 - N)) &&
          !isa<Constant>(I->getOperand(1 - N)))
        Operand(N, Bits, /*Divisor=*/true);
  } else if (isa<PHINode, SelectInst, BinaryOperator>(I) ||
             (isa<MinMaxIntrinsic>(I) &&
              ICmpInst::isGT(cast<MinMaxIntrinsic>(I)->getPredicate()))) {
    for (unsigned N : seq<unsigned>(isa<SelectInst>(I), I->getNumOperands()))
      Operand(N, Bits);
  }
  if (std::optional<Recurrence> R = Ctx.recurrence(V)) {
    std::optional<Recurrence> Counter =
        R->Step ? Plain->ranges().counterOf(*R) : R;
    for (const Condition &C : Ctx.conditionsAt(R->Back))
      if (Counter && (is_contained({C.Left, C.Right}, Counter->Next) ||
                      is_contained({C.Left, C.Right}, Counter->Phi)))
        for (Value *Side : {C.Left, C.Right})
          assumeSmall(Side, Bits, Out);
  }
}

Assumptions Planner::assumptionsFor(ArrayRef<BoundsSite *> Chosen) {
  Assumptions Out;
  Visited.clear();
  for (BoundsSite *S : Chosen)
    for (Value *V :
         {S->At.Offset, S->Bytes, S->Size, S->Part.Start, S->Part.End})
      if (V)
        assumeSmall(V, SizeBits, Out);
  return Out;
}

/// Whether a guard of \p S picks threads by a remainder, as `t % step == 0`
/// does, such that the prover cannot tell which is the last to take part.
static bool skipsThreads(const BoundsSite &S, const ProofContext &Ctx) {
  return any_of(
      Ctx.conditionsAt({S.A.I->getParent()}), [&](const Condition &C) {
        auto *Picks = dyn_cast<BinaryOperator>(C.Left);
        if (!Picks || !CmpInst::isEquality(C.Predicate) || Ctx.isUniform(Picks))
          return false;
        auto *By = dyn_cast<ConstantInt>(Picks->getOperand(1));
        bool IsMask = Picks->getOpcode() == Instruction::And;
        bool IsFollowed = By && (C.Predicate == CmpInst::ICMP_EQ
                                     ? !IsMask || By->getValue().isShiftedMask()
                                     : By->getZExtValue() == 31);
        return (IsMask || Picks->isIntDivRem()) && !IsFollowed;
      });
}

/// Fills in the conditions of \p Test, and returns the sites that it makes
/// safe.
SmallVector<BoundsSite *> Planner::derive(EntryTest &Test,
                                          ArrayRef<BoundsSite *> Candidates) {
  Prover &P = *Test.Proof;
  Symbols &Terms = P.symbols();

  std::vector<Polynomial> &Kept = Test.Conditions;
  auto IsPlausible = [&](const Fact &F) {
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
    return !F.Loose && Terms.evaluate(F.P, Modest).High >= 0;
  };
  auto Keep = [&](const Polynomial &New) {
    auto Implies = [&](const Polynomial &A, const Polynomial &B) {
      return Terms.range(B - A).Low >= 0;
    };
    if (any_of(Kept, [&](auto &Old) { return Implies(Old, New); }))
      return;
    erase_if(Kept, [&](auto &Old) { return Implies(New, Old); });
    Kept.push_back(New);
  };

  SmallVector<BoundsSite *> Safe, Doubtful;
  Asked.clear();
  for (BoundsSite *S : Candidates) {
    auto Needed = conditions(P, *S);
    if (!Needed)
      continue;
    if (!Needed->empty() &&
        (!all_of(*Needed, IsPlausible) || skipsThreads(*S, Ctx) ||
         Kept.size() >= MaxConditions)) {
      LLVM_DEBUG(for (const Fact &F : *Needed) dbgs()
                 << S->sourceKey() << " may not meet "
                 << describeCondition(Terms, F.P.primitive()) << '\n');
      Doubtful.push_back(S);
      continue;
    }
    for (const Fact &F : *Needed) {
      LLVM_DEBUG(dbgs() << S->sourceKey() << " needs "
                        << describeCondition(Terms, F.P.primitive()) << '\n');
      Keep(F.P.primitive());
    }
    Safe.push_back(S);
  }

  // What the other sites demand anyway may be enough for these.
  Kept = P.assumeAll(Kept);
  Asked.clear();
  for (BoundsSite *S : Doubtful)
    if (auto Needed = conditions(P, *S); Needed && Needed->empty())
      Safe.push_back(S);
  return Safe;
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
    // One such as n / 8 > (n - 1) / 8 holds now and then, and sets no limit.
    bool Rises =
        any_of(C.variablePart().terms(),
               [](const Polynomial::Term &T) { return T.Coefficient > 0; });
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

std::optional<EntryTest> Planner::proveAtEntry() {
  SmallVector<BoundsSite *> Open;
  for (BoundsSite &S : Sites)
    if (isProvable(S) && S.Range != Verdict::Proved)
      Open.push_back(&S);
  if (Open.empty())
    return std::nullopt;

  Assumptions Taken = assumptionsFor(Open);
  EntryTest Test{newProver(Taken)};
  SmallVector<BoundsSite *> Safe = derive(Test, Open);
  if (Safe.empty())
    return std::nullopt;
  // Again, without what was assumed in vain and with what was learnt.
  Assumptions Fewer = assumptionsFor(Safe);
  bool Dropped = Fewer.size() != Taken.size();
  if (absorb(Test, Fewer) || Dropped) {
    Test = {newProver(std::move(Fewer))};
    Safe = derive(Test, Open);
  }

  // A second body is not worth it for a few tests that each run once.
  DenseSet<std::pair<unsigned, BasicBlock *>> Tests;
  unsigned Saved = 0;
  for (BoundsSite *S : Safe)
    if (!S->Family || Tests.insert({S->Family, S->A.I->getParent()}).second)
      Saved += Ctx.loops().getLoopFor(S->A.I->getParent()) ? 16 : 1;
  if (Saved <= Test.Conditions.size() + Test.Proof->assumptions().size() + 1)
    return std::nullopt;
  for (BoundsSite *S : Safe) {
    S->Range = Verdict::AtEntry;
    if (S->Alignment != Verdict::Proved && isAligned(*Test.Proof, *S))
      S->Alignment = Verdict::AtEntry;
  }
  return Test;
}

std::optional<EntryTest>
smemguard::planChecks(MutableArrayRef<BoundsSite> Sites,
                      const SharedVariables &Vars, const ProofContext &Ctx,
                      bool MayDuplicate, bool FaultsStop) {
  assert(Ctx.dynamicSize() && "the registers have not been gathered");
  Planner P(Sites, Vars, Ctx);
  P.proveOutright();
  P.findNarrow(FaultsStop);
  return MayDuplicate ? P.proveAtEntry() : std::nullopt;
}
