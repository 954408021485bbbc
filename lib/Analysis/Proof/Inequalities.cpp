//===- Inequalities.cpp - What the prover knows of atoms and branches -----===//

#include "smemguard/Analysis/Proof/Prover.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace smemguard;

/// Writes `a > b` as `b < a`.
static Condition ascending(Condition C) {
  if (ICmpInst::isGT(C.Predicate) || ICmpInst::isGE(C.Predicate))
    return {CmpInst::getSwappedPredicate(C.Predicate), C.Right, C.Left};
  return C;
}

void Prover::addConditionFacts(const Condition &C, Point P, Facts &Out) {
  auto [Predicate, Left, Right] = ascending(C);
  Polynomial Gap = Terms.exact(Right) - Terms.exact(Left);
  if (Predicate == CmpInst::ICMP_NE) {
    Interval Range =
        Interval::of(Numeric.of(Right)) + -Interval::of(Numeric.of(Left));
    if (Range.Low == 0 || Range.High == 0)
      Out.push_back({(Range.Low == 0 ? Gap : -Gap) - 1});
    else if (Range.Low < 0 && Range.High > 0)
      for (const Polynomial &Side : {Gap, -Gap})
        if (any_of(Out, [&](const Fact &F) { return F.P == Side; }) ||
            (Gap.atoms().size() > 1 && !P.To && Nesting < 2 && holds(Side, P)))
          return Out.push_back({Side - 1});
    return;
  }
  if (CmpInst::isUnsigned(Predicate)) {
    // `x + c <u n` is how the optimiser writes two signed tests.
    if (Numeric.at(Right, P).isAllNonNegative() &&
        !Numeric.of(Left).isAllNonNegative())
      Out.push_back({Terms.exact(Left)});
    Gap = Terms.exactUnsigned(Right, P) - Terms.exactUnsigned(Left, P);
  }
  Out.push_back({Gap - int64_t(ICmpInst::isLT(Predicate))});
  if (Predicate == CmpInst::ICMP_EQ)
    Out.push_back({-Gap});
  // Under `t % (2 * s) == 0`, adding s to t carries nothing.
  if (BinaryOperator *Common = disjointOperands(C);
      Common && !Ctx.isOutside(Common))
    addMaskFacts(*Common, 0, Out);
}

/// In `first <= i && i < first + n` all three values may wrap, as a global
/// index can. But if n is small, the test leaves `i - first` no room to.
void Prover::addWindowFacts(ArrayRef<Condition> Conditions, Facts &Out) {
  for (Condition Low : map_range(Conditions, ascending))
    for (Condition High : map_range(Conditions, ascending)) {
      if (Low.Right != High.Left || width(Low.Right) < 32 ||
          isa<Constant>(Low.Left) || CmpInst::isEquality(Low.Predicate) ||
          CmpInst::getStrictPredicate(Low.Predicate) !=
              CmpInst::getStrictPredicate(High.Predicate))
        continue;
      Polynomial First = Terms.modular(Low.Left),
                 Into = Terms.modular(Low.Right) - First,
                 Length = Terms.modular(High.Right) - First;
      if (Terms.range(Length).Low >= 0 && Terms.range(Length).fitsSigned(31) &&
          Terms.range(Into).fitsSigned(31))
        Out.append({{Into - int64_t(ICmpInst::isLT(Low.Predicate))},
                    {Length - Into - int64_t(ICmpInst::isLT(High.Predicate))}});
    }
}

/// Turns guards on `i % 32` and `i / 32` into bounds on `i`. Under the guard
/// `i % 32 < 16`, the greatest `i` is in the first half of the last 32.
void Prover::addDividendFacts(Facts &Out) {
  auto AtomOf = [&](const Polynomial &P, Atom::Kind K) -> const Atom * {
    SmallVector<AtomId, 8> Atoms = P.atoms();
    if (Atoms.size() != 1 || !(P == Polynomial::atom(Atoms[0])))
      return nullptr;
    const Atom &A = Terms[Atoms[0]];
    return A.K == K && !A.Uniform && A.B.asConstant() ? &A : nullptr;
  };
  for (size_t N = 0, Count = Out.size(); N != Count; ++N) {
    // Of <= Most
    Polynomial Guard = Out[N].P.primitive();
    Polynomial Of = -Guard.variablePart(), Most = Guard.constantTerm();
    if (const Atom *Rest = AtomOf(Of, Atom::Remainder)) {
      std::optional<Fact> Top = upperBound(Rest->A, {});
      if (!Top || Top->Loose)
        continue;
      Of = Rest->A;
      Most = Most + Rest->B * Terms.quotient(Top->P, Rest->B);
      Out.push_back({Most - Of});
    }
    // The optimiser writes that guard as `i / 16 % 2 == 0`.
    if (const Atom *Whole = AtomOf(Of, Atom::Quotient))
      Out.push_back({Whole->B * (Most + 1) - 1 - Whole->A});
  }
}

const Prover::Facts &Prover::factsAt(Point P) {
  auto [It, New] = PointFacts.try_emplace({P.Block, P.To});
  if (New && P.Block) {
    // Farthest first: an inequality may need the facts before it.
    SmallVector<Condition, 8> Conditions = Numeric.conditionsAt(P);
    for (const Condition &C : reverse(Conditions))
      addConditionFacts(C, P, It->second);
    addWindowFacts(Conditions, It->second);
    addDividendFacts(It->second);
    erase_if(It->second, [](const Fact &F) { return !F.P.isValid(); });
    std::reverse(It->second.begin(), It->second.end());
  }
  return It->second;
}

bool Prover::variesIn(AtomId X, const Loop &L) const {
  const Atom &A = Terms[X];
  auto Varies = [&](AtomId Inner) { return variesIn(Inner, L); };
  return A.V ? !Ctx.isInvariant(A.V, L)
             : any_of(A.A.atoms(), Varies) || any_of(A.B.atoms(), Varies);
}

/// Whether the loop of \p R runs up to a value with a loose range.
bool Prover::countsToData(const Recurrence &R) {
  std::optional<Recurrence> Counter = Numeric.counterOf(R);
  return Counter && any_of(Ctx.conditionsAt(R.Back), [&](const Condition &C) {
           return is_contained<Value *>({Counter->Phi, Counter->Next},
                                        C.Left) &&
                  R.L->isLoopInvariant(C.Right) &&
                  any_of(Terms.exact(C.Right).atoms(),
                         [&](AtomId X) { return hasLooseRange(X); });
         });
}

/// Data and irregular loop variables seldom reach the top of their ranges.
bool Prover::hasLooseRange(AtomId X) {
  const Atom &A = Terms[X];
  if (!A.V)
    return A.K == Atom::Quotient && any_of(A.A.atoms(), [&](AtomId Inner) {
             return hasLooseRange(Inner);
           });
  if (A.Uniform || A.Range.High - A.Range.Low < 8 || Ctx.registerRange(A.V))
    return false;
  if (std::optional<Recurrence> R = Ctx.recurrence(A.V))
    return (!R->Step || countsToData(*R)) &&
           A.Range.High > Interval::of(Numeric.of(R->First)).High;
  auto *I = dyn_cast<Instruction>(A.V);
  return !I || !(isa<SelectInst, PHINode, MinMaxIntrinsic>(I) ||
                 I->getOpcode() == Instruction::And ||
                 match(I, m_BitReverse(m_Value())));
}

/// If \p V, less its shift, lies between its count and its limit.
std::optional<Saturating> Prover::saturating(Value *V) const {
  std::optional<Saturating> Step = Saturating::of(V);
  if (Step && !Ctx.isUniform(V) &&
      Numeric.of(Step->count()).isAllNonNegative() &&
      Numeric.of(Step->limit()).isAllNonNegative())
    return Step;
  return std::nullopt;
}

/// A value that is one of several lies between the least and the greatest.
void Prover::addChoiceFacts(Instruction &I, const Polynomial &X, Facts &Out) {
  constexpr unsigned MaxChoices = 10;
  SmallVector<std::pair<Value *, Point>> Leaves;
  SmallSetVector<Instruction *, 4> Web;
  Web.insert(&I);
  auto Add = [&](Value *In, Point At) {
    std::optional<Recurrence> Inner = Ctx.recurrence(In);
    std::optional<Saturating> Step = saturating(In);
    if (Step ? !Step->Shift
             : isa<PHINode, SelectInst>(In) && !(Inner && Inner->Step))
      Web.insert(cast<Instruction>(In));
    else
      Leaves.emplace_back(In, At);
  };
  for (unsigned N = 0; N != Web.size(); ++N) {
    Instruction *Choice = Web[N];
    Point Here{Choice->getParent()};
    if (std::optional<Saturating> Step = saturating(Choice)) {
      Add(Step->count(), Here);
      Add(Step->limit(), Here);
    } else if (auto *Phi = dyn_cast<PHINode>(Choice)) {
      for (auto [In, From] : zip(Phi->incoming_values(), Phi->blocks()))
        Add(In, {From, Here.Block});
    } else {
      for (Value *In :
           drop_begin(Choice->operand_values(), isa<SelectInst>(Choice)))
        if (In->getType()->isIntegerTy())
          Add(In, Here);
    }
    if (Leaves.size() + Web.size() > MaxChoices)
      return;
  }
  for (int64_t Sign : {1, -1}) {
    std::optional<Fact> Worst;
    for (auto [Leaf, At] : Leaves) {
      std::optional<Fact> Bound = upperBound(Terms.exact(Leaf) * Sign, At);
      if (!Bound) {
        Worst.reset();
        break;
      }
      Worst = Worst ? Fact{Terms.maximum(Worst->P, Bound->P),
                           Worst->Loose || Bound->Loose}
                    : Bound;
    }
    if (Worst && !Worst->P.asConstant())
      Out.push_back({Worst->P - X * Sign, Worst->Loose});
  }
}

/// Turns \p Back, which holds whenever the loop goes round, into a limit on its
/// phi \p X.
void Prover::addLimitFact(const Recurrence &R, const Polynomial &X,
                          const Fact &Back, Facts &Out) {
  auto Varying = [&](const Polynomial &P) {
    return to_vector(make_filter_range(
        P.atoms(), [&](AtomId A) { return variesIn(A, *R.L); }));
  };
  Polynomial Next = Terms.exact(R.Next), First = Terms.exact(R.First);
  auto Moving = Varying(Next);
  if (Moving.size() != 1 || Varying(Back.P) != Moving)
    return;
  // With Next = A*y + B and K*y + C >= 0: Sign*Next <= Sign*B + |A/K|*C.
  auto [A, B] = Next.split(Moving.front());
  auto [K, C] = Back.P.split(Moving.front());
  int64_t Gain = A.asConstant().value_or(0),
          Weight = K.asConstant().value_or(0);
  if (Gain <= 0 || !Weight || Weight == INT64_MIN || Gain % Weight)
    return;
  int64_t Sign = Weight < 0 ? 1 : -1;
  Polynomial Limit = B * Sign + C * std::abs(Gain / Weight),
             Start = First * Sign;

  bool Loose = !R.Step;
  if (!holds(Limit - Start, R.Entry)) {
    std::optional<Fact> Early = upperBound(Start, R.Entry);
    if (!Early || !Terms.isUniform(Limit))
      return;
    Limit = Terms.maximum(Limit, Early->P);
    Loose |= Early->Loose;
  }
  // The last step may fall short of the limit.
  int64_t Stride = (Next - X).asConstant().value_or(0) * Sign;
  if (Stride > 1 && Terms.isUniform(Limit - Start))
    Limit = Start + Terms.quotient(Limit - Start, Stride) * Stride;
  // So it does in `i = 4 * threadIdx.x; i < n; i += 4 * blockDim.x`.
  else if (int64_t Unit =
               1 << std::min(Numeric.bits(R.Phi).countMinTrailingZeros(), 16U);
           Terms.isUniform(Limit) && !Limit.dividedBy(Unit))
    Limit = Terms.quotient(Limit, Unit) * Unit;
  Out.push_back({Limit - X * Sign, Loose});
  // What starts as a power of two and doubles stays one.
  if (Next == X * 2 && Sign > 0 &&
      isPowerOf2_64(First.asConstant().value_or(0)) && Terms.isUniform(Limit) &&
      Terms.range(Limit).fitsSigned(32))
    Out.push_back(
        {Terms.quotient(Terms.ones(Terms.maximum(Limit, 0)) + 1, 2) - X,
         Loose});
}

void Prover::addLoopFacts(const Recurrence &R, const Polynomial &X,
                          Facts &Out) {
  Polynomial First = Terms.exact(R.First), Step = Terms.exact(R.Next) - X;
  bool Rises = holds(Step, R.Back), Falls = !Rises && holds(-Step, R.Back);
  if (Rises || Falls)
    Out.push_back({Rises ? X - First : First - X});
  else
    addChoiceFacts(*R.Phi, X, Out);
  for (const Fact &Back : factsAt(R.Back))
    addLimitFact(R, X, Back, Out);

  // In step with the loop's counter: (X - First) / Step is the same for both.
  std::optional<Recurrence> Counter =
      R.Step ? Numeric.counterOf(R) : std::nullopt;
  if (!Counter || Counter->Phi == R.Phi || !(Step == Terms.exact(R.Step)))
    return;
  Polynomial Count = Terms.exact(Counter->Phi),
             Stride = Terms.exact(Counter->Step);
  Polynomial Gone = Count - Terms.exact(Counter->First);
  if (!(Terms.exact(Counter->Next) - Count == Stride) || Stride.terms().empty())
    return;
  std::optional<Polynomial> Moved;
  const Polynomial::Term &Lead = Stride.terms().back();
  if (std::optional<int64_t> By = Stride.asConstant(); By && *By != INT64_MIN) {
    std::optional<Polynomial> Ratio = Step.dividedBy(*By);
    Moved = Ratio
                ? *Ratio * Gone
                : Step * Terms.quotient(*By > 0 ? Gone : -Gone, std::abs(*By));
  } else if (int64_t Ratio = Step.coefficient(Lead.Atoms) /
                             std::max<int64_t>(Lead.Coefficient, 1);
             Stride * Ratio == Step) {
    Moved = Gone * Ratio;
  }
  if (Moved)
    Out.insert(Out.begin(), {{X - First - *Moved}, {First + *Moved - X}});
}

/// No bitwise operation sets a bit above the highest of its operands. For
/// `a & b` that bounds `a + b - (a & b)`, which is what a butterfly needs.
void Prover::addMaskFacts(Instruction &I, const Polynomial &X, Facts &Out) {
  Point Here = Ctx.pointOf(I);
  bool IsAnd = I.getOpcode() == Instruction::And;
  SmallVector<Polynomial, 2> Natural;
  bool Tidied = false;
  for (unsigned N : {0, 1}) {
    Value *Own = I.getOperand(N);
    // The optimiser garbles bits of a mask that the other operand lacks.
    unsigned Bits = Numeric.bits(I.getOperand(1 - N)).countMaxActiveBits();
    Polynomial Parts = Terms.modular(Own);
    Polynomial Plain = Parts.variablePart() +
                       SignExtend64(Parts.constantTerm(), std::max(Bits, 1U));
    if (IsAnd && !Tidied && !(Plain == Parts) && !Parts.asConstant() &&
        Terms.range(Plain).Low >= 0) {
      Natural.push_back(Plain);
      Tidied = true;
    } else if (Numeric.at(Own, Here).isAllNonNegative()) {
      Natural.push_back(Terms.exact(Own));
    }
  }
  if (IsAnd)
    for (const Polynomial &Operand : Natural)
      Out.push_back({Operand - X});
  if (Natural.size() != 2 || !Here.Block)
    return;
  if (I.getOpcode() == Instruction::Or)
    Out.push_back({Natural[0] + Natural[1] - X});
  // Rounding up to all ones takes up the slack of a loose bound.
  std::optional<Fact> L = upperBound(Natural[0], Here, /*ShunLoose=*/false),
                      R = upperBound(Natural[1], Here, /*ShunLoose=*/false);
  if (!L || !R)
    return;
  Polynomial Most = Terms.maximum(Terms.maximum(L->P, R->P), 0);
  // An entry test is shorter without an operand that adds no bit.
  for (const auto &[Own, Other] :
       {std::pair(L->P, R->P), std::pair(R->P, L->P)})
    if (Terms.range(Own).Low >= 0 && Terms.range(Own).fitsSigned(32) &&
        holds(Terms.ones(Own) - Other, {}))
      Most = Own;
  if (Terms.range(Most).fitsSigned(32))
    Out.push_back({Terms.ones(Most) - (IsAnd ? Natural[0] + Natural[1] - X : X),
                   L->Loose && R->Loose});
}

void Prover::addValueFacts(Value &V, const Polynomial &X, Facts &Out) {
  if (Value *Extent = Ctx.extentOf(&V))
    return Out.push_back({Terms.exact(Extent) - 1 - X});
  if (std::optional<Recurrence> R = Ctx.recurrence(&V))
    return addLoopFacts(*R, X, Out);
  auto *I = dyn_cast<Instruction>(&V);
  if (!I || Ctx.isOutside(I))
    return;
  Point Here = Ctx.pointOf(*I);
  auto Operand = [&](unsigned N) { return Terms.exact(I->getOperand(N)); };
  auto IsNatural = [&](unsigned N) {
    return Numeric.at(I->getOperand(N), Here).isAllNonNegative();
  };

  // Libraries take the warp's number from lane 0, whose guards may differ.
  if (Value *FromLane = broadcastValue(*I); FromLane && !Ctx.isInLoop())
    if (std::optional<Fact> Most = upperBound(Terms.exact(FromLane), {}))
      Out.push_back({Most->P - X, Most->Loose});
  if (auto *Pick = dyn_cast<MinMaxIntrinsic>(I)) {
    bool IsMin = ICmpInst::isLT(Pick->getPredicate());
    for (unsigned N : {0, 1})
      if (Pick->isSigned() || (IsNatural(N) && (IsMin || IsNatural(1 - N))))
        Out.push_back({IsMin ? Operand(N) - X : X - Operand(N)});
  }
  if (std::optional<Saturating> Step = saturating(I))
    return addChoiceFacts(*I, X - Step->Shift, Out);
  if (isa<PHINode, SelectInst, MinMaxIntrinsic>(I) && !Ctx.isUniform(I))
    return addChoiceFacts(*I, X, Out);

  switch (I->getOpcode()) {
  case Instruction::And:
  case Instruction::Or:
  case Instruction::Xor:
    addMaskFacts(*I, X, Out);
    break;
  case Instruction::LShr:
  case Instruction::AShr:
    if (IsNatural(0))
      Out.push_back({Operand(0) - X});
    break;
  case Instruction::SRem:
    if (Numeric.at(I->getOperand(1), Here).isAllPositive())
      Out.push_back({Operand(1) - 1 - X});
    break;
  default:
    break;
  }
}

/// The quotient of a bound is a bound, and keeps the rounding. The search for
/// it may come back here, by way of a loop that halves.
const Prover::Facts &Prover::quotientFacts(AtomId Id, Point P) {
  static const Facts None;
  const Atom &A = Terms[Id];
  if (A.K != Atom::Quotient || A.Uniform || !Terms.isUniform(A.B))
    return None;
  auto [It, New] = QuotientFacts.try_emplace({Id, P.Block, P.To});
  if (New)
    if (std::optional<Fact> Most = upperBound(A.A, P))
      if (Polynomial Bound = Terms.quotient(Most->P, A.B); Bound.isValid())
        It->second.push_back({Bound - Polynomial::atom(Id), Most->Loose});
  return It->second;
}

/// A recurrence's facts are found by searches that may meet its own atom; they
/// then know only its range.
const Prover::Facts &Prover::factsOf(AtomId Id) {
  auto [It, New] = AtomFacts.try_emplace(Id);
  if (!New)
    return It->second;
  Facts Out;
  const Atom &A = Terms[Id];
  Polynomial X = Polynomial::atom(Id);
  switch (A.K) {
  case Atom::Signed:
    addValueFacts(*A.V, X, Out);
    break;
  case Atom::Quotient:
  case Atom::Remainder: {
    Polynomial Q = Terms.quotient(A.A, A.B), R = Terms.remainder(A.A, A.B);
    Polynomial Zero = A.A - A.B * Q - R;
    if (A.K == Atom::Quotient)
      Out.append({{A.A - A.B * X}, {A.B * X + A.B - 1 - A.A}});
    else
      Out.push_back({A.B - 1 - X});
    if (Terms.range(A.A).Low >= 0)
      Out.push_back({A.A - X, /*Loose=*/A.K == Atom::Quotient});
    Fact Identity{Zero, false, (Q + R).atoms()};
    Out.push_back(Identity);
    Identity.P = -Zero;
    Out.push_back(Identity);
    break;
  }
  case Atom::Maximum:
    Out.append({{X - A.A}, {X - A.B}});
    break;
  case Atom::Ones:
    Out.push_back({X - A.A});
    break;
  case Atom::Unsigned:
    break;
  }
  erase_if(Out, [](const Fact &F) { return !F.P.isValid(); });
  return It->second = std::move(Out);
}
