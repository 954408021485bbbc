//===- SiteProver.cpp - When is a site safe? ------------------------------===//

#include "SiteProver.h"

using namespace llvm;
using namespace smemguard;

static SmallVector<Value *> rootsOf(ArrayRef<BoundsSite *> Sites) {
  SmallVector<Value *> Roots;
  for (const BoundsSite *S : Sites)
    for (Value *V : S->inputs())
      if (V)
        Roots.push_back(V);
  return Roots;
}

SiteProver::SiteProver(ArrayRef<BoundsSite *> Sites,
                       const SharedVariables &Vars, const ProofContext &Ctx,
                       Assumptions Taken, const Ranges *Outer)
    : Prover(Ctx, rootsOf(Sites), std::move(Taken), Outer), Vars(Vars) {}

/// The bound on a swizzled offset may have low bits that no offset has, and so
/// ask for a few bytes more than a launch gives.
std::optional<Needs> SiteProver::askAligned(ArrayRef<Polynomial> Goals,
                                            Point At, const Polynomial &Offset,
                                            int64_t Unit) {
  Needs Needed;
  for (const Polynomial &Goal : Goals) {
    std::optional<Needs> Answer = ask(Goal, At);
    if (!Answer)
      return std::nullopt;
    for (Fact F : *Answer) {
      // The goal is at least F.P, so the offset is at most this.
      Polynomial Most = Offset + Goal - F.P;
      if (symbols().isUniform(Most) && Most.variablePart().dividedBy(Unit))
        F.P = F.P + (Most.constantTerm() & (Unit - 1));
      Needed.push_back(F);
    }
  }
  return Needed;
}

std::optional<Needs> SiteProver::toFit(const BoundsSite &S) {
  Symbols &Terms = symbols();
  Point At{S.A.I->getParent()};
  Polynomial Offset = Terms.exact(S.At.Offset);
  Polynomial Bytes =
      S.Bytes ? Terms.exactUnsigned(S.Bytes, At) : Polynomial(S.width());
  Interval Start = Interval::of(ranges().at(S.At.Offset, At));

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
                 ? Terms.exact(context().dynamicSize()) - Vars[Id].Offset
                 : Polynomial(Vars[Id].Size));
  if (S.Part.End)
    FitsIn(Terms.exact(S.Part.End));
  if (S.Part.HasFloor)
    Goals.push_back(Offset - Terms.exact(S.Part.Start));
  unsigned Zeros = ranges().bits(S.At.Offset).countMinTrailingZeros();
  std::optional<Needs> Needed =
      askAligned(Goals, At, Offset, 1 << std::min(Zeros, 10U));
  if (Needed || !context().isInLoop())
    return Needed;

  // An unsigned `a - k` is its difference, provided that does not wrap. In a
  // whole function it is more often a guard that sees to that.
  size_t Count = Goals.size();
  for (AtomId Id : Offset.atoms())
    if (const Atom &A = Terms[Id];
        A.K == Atom::Unsigned && !A.Uniform && width(A.V) == 32)
      if (Polynomial Parts = Terms.modular(A.V); Parts.terms().size() > 1) {
        for (Polynomial &Goal : MutableArrayRef(Goals).take_front(Count))
          Goal = Goal.substitute(Id, Parts);
        Goals.append({Parts, -Parts + UINT32_MAX});
      }
  return ask(Goals, At);
}

/// In `base + 2 * n + 2 * n * threadIdx.y + 16 * i`, whatever differs between
/// threads must have an aligned factor.
std::optional<Needs> SiteProver::toAlign(const BoundsSite &S) {
  Align Wanted = S.A.Alignment;
  if (Wanted == 1 && !S.Period)
    return Needs();
  if (S.Period || S.mayBeUnknown())
    return std::nullopt;
  if (ranges().bits(S.At.Offset).countMinTrailingZeros() >= Log2(Wanted))
    return Needs();

  Symbols &Terms = symbols();
  Polynomial Offset = Terms.modular(S.At.Offset);
  std::map<Polynomial, Polynomial> Factors;
  for (const Polynomial::Term &T : Offset.terms()) {
    Polynomial Varying = 1, Factor = T.Coefficient;
    unsigned Zeros = countr_zero(uint64_t(T.Coefficient));
    for (AtomId Id : make_filter_range(T.Atoms, identity())) {
      Polynomial &Side = Terms[Id].Uniform ? Factor : Varying;
      Side = Side * Polynomial::atom(Id);
      if (Terms[Id].V)
        Zeros += ranges().bits(Terms[Id].V).countMinTrailingZeros();
    }
    if (Zeros < Log2(Wanted))
      Factors[Varying] = Factors[Varying] + Factor;
  }
  Needs Needed;
  for (const Polynomial &Factor : make_second_range(Factors)) {
    Polynomial Rest = Terms.remainder(Factor, Wanted.value());
    if (!Rest.isValid() || !Terms.range(Factor).fitsSigned(62) ||
        Terms.range(Rest).Low > 0)
      return std::nullopt;
    if (!(Rest == 0))
      Needed.push_back({-Rest});
  }
  return Offset.isValid() ? std::optional(Needed) : std::nullopt;
}

SmallVector<const SharedVariable *, 1>
SiteProver::underaligned(const BoundsSite &S) const {
  SmallVector<const SharedVariable *, 1> Found;
  for (unsigned Id : S.From.Variables)
    if (startAlignment(Vars[Id]) < S.A.Alignment)
      Found.push_back(&Vars[Id]);
  return Found;
}

std::optional<Needs> SiteProver::ask(ArrayRef<Polynomial> Goals, Point At) {
  Needs Needed;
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
      It->second = {Goal.constantTerm(), conditionFor(Goal, At)};
    if (!Answer)
      return std::nullopt;
    if (!(Answer->P == 0))
      Needed.push_back(*Answer);
  }
  return Needed;
}
