//===- Prover.cpp - When is a polynomial not negative? --------------------===//

#include "smemguard/Analysis/Proof/Prover.h"
#include "smemguard/Support/Target.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace smemguard;

/// The budget of one search, and of a question with all the searches that it
/// leads to. Running out loses a proof, never a check.
static constexpr unsigned MaxSteps = 160, MaxDepth = 10, MaxNesting = 8,
                          MaxSplits = 2, MaxQuestionSteps = 2000;

/// Finds uniform lower bounds of a polynomial, depth first.
class Prover::Search {
public:
  /// With \p SignOnly, all that matters is whether a bound is negative.
  Search(Prover &Owner, Point At, bool SignOnly)
      : Owner(Owner), Terms(Owner.Terms), At(At), SignOnly(SignOnly) {}

  std::optional<Fact> run(const Polynomial &Goal, bool ShunLoose = true);

private:
  void explore(const Polynomial &P, bool Loose, unsigned Depth);
  void apply(const Fact &F, const Polynomial &P, AtomId X, bool Loose,
             unsigned Depth);
  void splitAt(BasicBlock &Join, const Polynomial &P, bool Loose,
               unsigned Depth);
  bool holdsEitherWay(const Polynomial &P, AtomId X);
  Polynomial better(const Polynomial &A, const Polynomial &B);
  Fact best();
  void record(const Polynomial &P, bool Loose);
  std::optional<Polynomial> unwrapped(AtomId X);
  Interval rangeHere(AtomId X) const;
  Interval rangeHere(const Polynomial &P) const;

  Prover &Owner;
  Symbols &Terms;
  Point At;
  bool SignOnly, Proved = false;
  unsigned Steps = 0;
  SmallVector<const Fact *, MaxDepth> Used;
  Facts Found;
};

static PHINode *phiOf(const Atom &A) {
  return A.K == Atom::Signed ? dyn_cast<PHINode>(A.V) : nullptr;
}

Interval Prover::Search::rangeHere(AtomId X) const {
  const Atom &A = Terms[X];
  if (A.K != Atom::Signed)
    return A.Range;
  ConstantRange R = Owner.Numeric.at(A.V, At);
  return R.isEmptySet() ? A.Range : Interval::of(R);
}

Interval Prover::Search::rangeHere(const Polynomial &P) const {
  return Symbols::range(P, [&](AtomId A) { return rangeHere(A); });
}

/// What \p X is made of, if its arithmetic may wrap elsewhere but does not
/// here.
std::optional<Polynomial> Prover::Search::unwrapped(AtomId X) {
  const Atom &A = Terms[X];
  if (!A.V || A.V->getType()->getIntegerBitWidth() > 32)
    return std::nullopt;
  auto [It, New] = Owner.Unwrapped.try_emplace({X, At.Block, At.To});
  Polynomial Parts = Terms.modular(A.V);
  if (New && !is_contained(Parts.atoms(), X)) {
    int64_t Count = int64_t(1) << A.V->getType()->getIntegerBitWidth();
    int64_t Least = A.K == Atom::Unsigned ? 0 : -Count / 2;
    if (Owner.holds(Parts - Least, At) &&
        Owner.holds(-Parts + (Least + Count - 1), At))
      It->second = Parts;
  }
  return It->second;
}

/// Keeps only bounds that no other is always as good as.
void Prover::Search::record(const Polynomial &P, bool Loose) {
  auto Beats = [&](const Fact &A, const Fact &B) {
    return A.Loose <= B.Loose && Terms.range(A.P - B.P).Low >= 0;
  };
  Fact New{P, Loose};
  if (!Terms.range(P).fitsSigned(62) ||
      any_of(Found, [&](const Fact &Old) { return Beats(Old, New); }))
    return;
  erase_if(Found, [&](const Fact &Old) { return Beats(New, Old); });
  Found.push_back(New);
}

/// Uses \p F to get rid of \p X in \p P, if it bounds X on the right side.
void Prover::Search::apply(const Fact &F, const Polynomial &P, AtomId X,
                           bool Loose, unsigned Depth) {
  auto [InFact, FactRest] = F.P.split(X);
  if (InFact.terms().empty() || count(Used, &F) == 2)
    return;
  auto [InGoal, GoalRest] = P.split(X);
  auto Explore = [&](const Polynomial &Next, bool AlsoLoose = false) {
    if (any_of(Next.atoms(),
               [&](AtomId A) { return is_contained(F.Cancels, A); }))
      return;
    Used.push_back(&F);
    explore(Next, Loose || F.Loose || AlsoLoose, Depth + 1);
    Used.pop_back();
  };

  // P >= P - M*F for any M >= 0.
  std::optional<int64_t> K = InFact.asConstant();
  if (!K) {
    const Polynomial::Term &Lead = InFact.terms().back();
    int64_t Wanted = InGoal.coefficient(Lead.Atoms);
    if (Wanted != INT64_MIN && Wanted % Lead.Coefficient == 0 &&
        Wanted / Lead.Coefficient > 0)
      Explore(P - F.P * (Wanted / Lead.Coefficient));
    return;
  }
  Interval Slope = rangeHere(InGoal);
  if (*K == INT64_MIN || (*K > 0 ? Slope.Low < 0 : Slope.High > 0))
    return;
  int64_t Size = std::abs(*K);
  std::optional<Polynomial> M = InGoal.dividedBy(*K);
  if (M && (Size == 1 || Terms[X].Uniform || !Terms.isUniform(FactRest)))
    return Explore(P - *M * F.P);
  // |K| * X <= Rest, or -|K| * X <= Rest, and X is a whole number.
  std::optional<Fact> Most = Terms.isUniform(FactRest)
                                 ? Fact{FactRest}
                                 : Owner.upperBound(FactRest, At);
  if (Most)
    Explore(InGoal * Terms.quotient(Most->P, Size) * (*K > 0 ? -1 : 1) +
                GoalRest,
            Most->Loose);
}

/// The optimiser merges the ends of an `if` and its `else`, with a phi for each
/// difference. Those go together, and with the condition of their own arm.
void Prover::Search::splitAt(BasicBlock &Join, const Polynomial &P, bool Loose,
                             unsigned Depth) {
  if (Proved || Owner.Nesting > MaxSplits || !Join.hasNPredecessors(2) ||
      Owner.Ctx.loops().isLoopHeader(&Join))
    return;
  std::optional<Fact> Worst;
  for (BasicBlock *From : predecessors(&Join)) {
    Polynomial InArm = P;
    for (AtomId X : P.atoms())
      if (PHINode *Phi = phiOf(Terms[X]); Phi && Phi->getParent() == &Join)
        InArm = InArm.substitute(
            X, Terms.exact(Phi->getIncomingValueForBlock(From)));
    std::optional<Fact> Bound =
        Search(Owner, {From, &Join}, SignOnly).run(InArm);
    if (!Bound)
      return;
    if (!SignOnly || !(Bound->P == 0))
      Worst = Worst ? Fact{-Terms.maximum(-Worst->P, -Bound->P),
                           Worst->Loose || Bound->Loose}
                    : Bound;
  }
  explore(Worst ? Worst->P : 0, Loose || (Worst && Worst->Loose), Depth + 1);
}

/// The facts of a clamp are from where it is made, which may be ahead of the
/// guards that bound its operands.
bool Prover::Search::holdsEitherWay(const Polynomial &P, AtomId X) {
  auto *Pick = Terms[X].K == Atom::Signed
                   ? dyn_cast<MinMaxIntrinsic>(Terms[X].V)
                   : nullptr;
  return Pick && Owner.Nesting <= MaxSplits && !Owner.Ctx.isOutside(Pick) &&
         all_of(Pick->args(), [&](Value *Operand) {
           return Owner.holds(P.substitute(X, Terms.exact(Operand)), At);
         });
}

void Prover::Search::explore(const Polynomial &P, bool Loose, unsigned Depth) {
  if (Proved || !P.isValid())
    return;
  if (SignOnly) {
    Interval Range = rangeHere(P);
    Proved = Range.Low >= 0;
    if (Proved || Range.High < 0)
      return;
  }
  SmallVector<AtomId, 8> Atoms = P.atoms();
  sort(Atoms, [&](AtomId A, AtomId B) {
    return std::tuple(!Terms[A].Uniform, Terms[A].Position, A) >
           std::tuple(!Terms[B].Uniform, Terms[B].Position, B);
  });
  bool Uniform = Atoms.empty() || Terms[Atoms.front()].Uniform;
  if (Uniform)
    record(P, Loose);
  if (Atoms.empty() || (Uniform && !SignOnly))
    return;

  AtomId X = Atoms.front();
  if (Depth < MaxDepth && ++Steps < MaxSteps &&
      ++Owner.QuestionSteps < MaxQuestionSteps) {
    // Only a proof is worth going on for once nothing varies.
    std::optional<SaveAndRestore<Facts>> Keep;
    if (Uniform)
      Keep.emplace(Found);
    for (const Facts *Known : {&Owner.factsAt(At), &Owner.quotientFacts(X, At),
                               &Owner.factsOf(X), &std::as_const(Owner.Given)})
      for (size_t I = 0; I != Known->size(); ++I)
        apply((*Known)[I], P, X, Loose, Depth);
    if (PHINode *Phi = phiOf(Terms[X]);
        Phi && Atoms.size() > 1 && !Terms[Atoms[1]].Uniform)
      splitAt(*Phi->getParent(), P, Loose, Depth);
    Proved = Proved || (SignOnly && !Uniform && holdsEitherWay(P, X));
  }
  if (Uniform)
    return;

  auto [Factor, Rest] = P.split(X);
  if (std::optional<Polynomial> Same =
          Depth < MaxDepth ? unwrapped(X) : std::nullopt)
    explore(Factor * *Same + Rest, Loose, Depth + 1);
  Interval Slope = rangeHere(Factor), Range = rangeHere(X);
  bool IsLoose = Loose || (Slope.Low < 0 && Owner.hasLooseRange(X));
  if ((Slope.Low >= 0 || Slope.High <= 0) && Range.fitsSigned(64))
    explore(Factor * int64_t(Slope.Low >= 0 ? Range.Low : Range.High) + Rest,
            IsLoose, Depth + 1);
  else if (Interval Term = Slope * Range; Term.fitsSigned(64))
    explore(Rest + int64_t(Term.Low), true, Depth + 1);
}

namespace {
struct Launch {
  int64_t Columns, Rows;
  /// The first argument, and how much each next one differs.
  int64_t Size, Spread;
};
} // namespace

static constexpr Launch Typical[] = {{256, 1, 1024, 8}, {128, 1, 96, -4},
                                     {16, 16, 2, 0},    {32, 8, 8, 1},
                                     {512, 1, 8, 0},    {16, 64, 1024, 8}};

static ConstantInt *typicalValue(Value &V, Launch L, const ProofContext &Ctx,
                                 unsigned Depth = 4) {
  if (auto *I = dyn_cast<Instruction>(&V);
      I && Depth && isa<BinaryOperator, CastInst, MinMaxIntrinsic>(I)) {
    SmallVector<Constant *, 3> Operands;
    for (Value *Operand : I->operand_values())
      Operands.push_back(isa<Constant>(Operand)
                             ? cast<Constant>(Operand)
                             : typicalValue(*Operand, L, Ctx, Depth - 1));
    if (auto *C = dyn_cast_or_null<ConstantInt>(
            ConstantFoldInstOperands(I, Operands, I->getDataLayout())))
      return C;
  }
  auto *Arg = dyn_cast<Argument>(&V);
  int64_t N = &V == Ctx.extentOf(Ctx.threadIndex(0))   ? L.Columns
              : &V == Ctx.extentOf(Ctx.threadIndex(1)) ? L.Rows
              : &V == Ctx.dynamicSize()
                  ? DefaultBlockBytes
                  : L.Size + (Arg ? Arg->getArgNo() * L.Spread : 0);
  return ConstantInt::get(
      V.getContext(),
      APInt(64, N).sextOrTrunc(V.getType()->getIntegerBitWidth()));
}

/// With what they have in common outside it, one maximum serves neighbouring
/// accesses.
Polynomial Prover::Search::better(const Polynomial &A, const Polynomial &B) {
  Polynomial Common = std::max(A.constantTerm(), B.constantTerm());
  for (const Polynomial::Term &T : A.terms())
    if (T.Atoms[0] && B.coefficient(T.Atoms) == T.Coefficient)
      Common = Common + T;
  Polynomial L = A - Common, R = B - Common;
  // One of the two constants is now 0.
  uint64_t Factor = L.commonFactor(R.commonFactor(
      AbsoluteValue(std::min(L.constantTerm(), R.constantTerm()))));
  if (!Factor || !isUInt<62>(Factor))
    return A;
  return Common +
         Terms.maximum(L.floorDividedBy(Factor), R.floorDividedBy(Factor)) *
             Factor;
}

/// Any of the bounds will do, so the best is their maximum. But each costs
/// code, and most are good only for launches that nobody makes.
Fact Prover::Search::best() {
  auto Score = [&](const Fact &F, Launch L) {
    Interval Value = Terms.evaluate(F.P, [&](const Atom &A) {
      int64_t N = typicalValue(*A.V, L, Owner.Ctx)->getSExtValue();
      return Interval::exactly(
          std::clamp<Interval::Number>(N, A.Range.Low, A.Range.High));
    });
    return std::pair(Value.Low, -int(F.P.terms().size()));
  };
  Fact Best = Found.front();
  if (Found.size() == 1)
    return Best;
  Best = *max_element(Found, [&](auto &A, auto &B) {
    return Score(A, Typical[0]) < Score(B, Typical[0]);
  });
  for (Launch L : drop_begin(Typical)) {
    const Fact &Here = *max_element(
        Found, [&](auto &A, auto &B) { return Score(A, L) < Score(B, L); });
    if (Score(Here, L).first > Score(Best, L).first)
      if (Polynomial Both = better(Best.P, Here.P); Both.isValid())
        Best.P = Both;
  }
  return Best;
}

std::optional<Fact> Prover::Search::run(const Polynomial &Goal,
                                        bool ShunLoose) {
  if (!Owner.Nesting)
    Owner.QuestionSteps = 0;
  SaveAndRestore Nested(Owner.Nesting, Owner.Nesting + 1);
  explore(Goal, false, Owner.Nesting > MaxNesting ? MaxDepth : 0);
  if (Proved)
    return Fact{0};
  if (Found.empty())
    return std::nullopt;
  auto Avoid = [&](auto IsWorse) {
    if (!all_of(Found, IsWorse))
      erase_if(Found, IsWorse);
  };
  Avoid([&](const Fact &F) { return ShunLoose && F.Loose; });
  // A guard such as `g < n` helps only the grid's last block.
  Avoid([&](const Fact &F) {
    return any_of(F.P.atoms(), [&](AtomId A) { return Terms[A].ByBlock; });
  });
  return best();
}

std::optional<Fact> Prover::conditionFor(const Polynomial &Goal, Point P) {
  return Search(*this, P, /*SignOnly=*/true).run(Goal);
}

bool Prover::holds(const Polynomial &Goal, Point P) {
  std::optional<Fact> Needed = conditionFor(Goal, P);
  return Needed && Needed->P == 0;
}

std::optional<Fact> Prover::upperBound(const Polynomial &Of, Point P,
                                       bool ShunLoose) {
  if (Nesting > MaxNesting)
    return std::nullopt;
  std::optional<Fact> Bound =
      Search(*this, P, /*SignOnly=*/false).run(-Of, ShunLoose);
  if (Bound)
    Bound->P = -Bound->P;
  return Bound;
}

std::vector<Polynomial> Prover::assumeAll(std::vector<Polynomial> Conditions) {
  for (size_t I = Conditions.size(); I--;) {
    Given.clear();
    for (auto [J, Other] : enumerate(Conditions))
      if (I != J)
        Given.push_back({Other});
    if (holds(Conditions[I], {}))
      Conditions.erase(Conditions.begin() + I);
  }
  Given.clear();
  for (const Polynomial &Condition : Conditions)
    Given.push_back({Condition});
  return Conditions;
}
