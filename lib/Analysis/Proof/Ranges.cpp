//===- Ranges.cpp - The range and low bits of integers --------------------===//

#include "smemguard/Analysis/Proof/Ranges.h"
#include "smemguard/Analysis/Proof/Counters.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace smemguard;

/// A phi grows freely this often, which covers toggles and short cycles.
static constexpr unsigned FreeGrowth = 5;
/// With no fixpoint after this many rounds, nothing is known.
static constexpr unsigned MaxRounds = 48;
static constexpr auto Signed = ConstantRange::Signed;

static bool isTracked(const Value *V) {
  return V->getType()->isIntegerTy() && width(V) <= 64;
}

Value *smemguard::broadcastValue(Instruction &I) {
  Value *V;
  return match(&I, m_Intrinsic<Intrinsic::nvvm_shfl_sync_idx_i32>(
                       m_AllOnes(), m_Value(V), m_Zero(), m_SpecificInt(31)))
             ? V
             : nullptr;
}

static bool isFollowed(Instruction &I) {
  if (auto *Call = dyn_cast<IntrinsicInst>(&I))
    return ConstantRange::isIntrinsicSupported(Call->getIntrinsicID()) ||
           broadcastValue(I);
  return isa<BinaryOperator, PHINode, SelectInst>(I) ||
         (isa<ZExtInst, SExtInst, TruncInst, FreezeInst>(I) &&
          isTracked(I.getOperand(0)));
}

/// V as Base + Constant.
static std::pair<Value *, APInt> splitConstant(Value *V) {
  Value *Base;
  const APInt *C;
  if (match(V, m_Add(m_Value(Base), m_APInt(C))))
    return {Base, *C};
  return {V, APInt(width(V), 0)};
}

void Ranges::slice(ArrayRef<Value *> Roots) {
  SmallVector<Value *> Work(Roots);
  auto AddTests = [&](ArrayRef<Condition> Conditions) {
    for (const Condition &C : Conditions)
      for (Value *Side : {C.Left, C.Right}) {
        Tested.insert(splitConstant(Side).first);
        Tested.insert(Side);
        Work.push_back(Side);
      }
  };
  for (BasicBlock *Block : Ctx.blocks())
    if (Block->getTerminator()->getNumSuccessors() > 1)
      for (BasicBlock *Next : successors(Block))
        AddTests(Ctx.conditionsAt({Block, Next}));
  while (!Work.empty()) {
    auto *I = dyn_cast<Instruction>(Work.pop_back_val());
    if (!I || !isTracked(I) || !isFollowed(*I) || Ctx.isOutside(I) ||
        !States
             .try_emplace(I, State{ConstantRange::getEmpty(width(I)),
                                   KnownBits(width(I))})
             .second)
      continue;
    append_range(Work, I->operand_values());
    if (auto *Compare = dyn_cast<ICmpInst>(I->getOperand(0)))
      append_range(Work, Compare->operand_values());
    if (std::optional<Saturating> Step = Saturating::of(I))
      Work.push_back(Step->limit());
  }
}

Ranges::Ranges(const ProofContext &Ctx, ArrayRef<Value *> Roots,
               const Assumptions &Assumed, const Ranges *Outer)
    : Ctx(Ctx), Assumed(Assumed), Outer(Outer) {
  slice(Roots);
  std::vector<Instruction *> Order;
  bool Cyclic = false;
  for (BasicBlock *Block : Ctx.blocks())
    for (Instruction &I : *Block)
      if (States.contains(&I)) {
        Order.push_back(&I);
        Cyclic |= isa<PHINode>(I);
      }
  auto Round = [&](bool Narrowing) {
    bool Changed = false;
    for (Instruction *I : Order)
      Changed |= update(*I, Narrowing);
    return Changed;
  };
  for (unsigned Rounds = 0; Round(false); ++Rounds)
    if (Rounds == MaxRounds)
      States.clear(), Order.clear();
  for (unsigned Rounds = 0; Cyclic && Rounds != 4 && Round(true); ++Rounds)
    ;
}

ConstantRange Ranges::of(Value *V) const {
  if (auto *C = dyn_cast<ConstantInt>(V))
    return C->getValue();
  auto It = States.find(V);
  ConstantRange R =
      It != States.end() ? It->second.Range
      : Ctx.isOutside(V)
          ? Outer->of(V)
          : Ctx.registerRange(V).value_or(ConstantRange::getFull(width(V)));
  if (const auto *Taken = Assumed.find(V); Taken != Assumed.end())
    R = R.intersectWith(Taken->second, Signed);
  if (Value *Extent = It == States.end() ? Ctx.extentOf(V) : nullptr)
    R = R.intersectWith(
        ConstantRange::makeAllowedICmpRegion(CmpInst::ICMP_ULT, of(Extent)));
  return R;
}

KnownBits Ranges::bits(Value *V) const {
  if (!isTracked(V))
    return KnownBits(width(V));
  KnownBits Known = of(V).toKnownBits();
  if (auto It = States.find(V); It != States.end())
    Known = Known.unionWith(It->second.Low);
  else if (Ctx.isOutside(V))
    Known = Known.unionWith(Outer->bits(V));
  return Known.hasConflict() ? KnownBits(width(V)) : Known;
}

bool Ranges::isDisjoint(Instruction &Or) const {
  // The optimiser makes `16 * i + x` an `or` under a guard such as `x < 16`.
  auto Operand = [&](unsigned N) {
    Value *V = Or.getOperand(N);
    KnownBits Known = bits(V);
    if (ConstantRange Here = at(V, Ctx.pointOf(Or)); !Here.isEmptySet())
      Known.Zero.setHighBits(Here.getUnsignedMax().countl_zero());
    return Known;
  };
  return (Operand(0).Zero | Operand(1).Zero).isAllOnes();
}

/// An inner loop may start at the counter of an outer one that has the same
/// limit. That counter is in order if it is so on entering and on going round.
bool Ranges::isKnown(Condition Goal, Point P) const {
  SmallVector<Condition, 8> Before = conditionsAt(P);
  bool AreNatural =
      of(Goal.Left).isAllNonNegative() && of(Goal.Right).isAllNonNegative();
  auto Says = [&](CmpInst::Predicate Given, Value *Left, Value *Right) {
    if (AreNatural)
      Given = ICmpInst::getSignedPredicate(Given);
    return Left == Goal.Left && Right == Goal.Right &&
           (Given == Goal.Predicate ||
            Given == CmpInst::getStrictPredicate(Goal.Predicate));
  };
  if (refine(Goal.Left, Before)
          .icmp(Goal.Predicate, refineThrough(Goal.Right, Before)) ||
      any_of(Before, [&](const Condition &G) {
        return Says(G.Predicate, G.Left, G.Right) ||
               Says(CmpInst::getSwappedPredicate(G.Predicate), G.Right, G.Left);
      }))
    return true;
  // Each level of the nest may ask twice.
  constexpr unsigned MaxLoopDepth = 5;
  std::optional<Recurrence> R = Ctx.recurrence(Goal.Left);
  if (!R || !R->Step || !R->L->contains(P.Block) || P.To == R->L->getHeader() ||
      R->L->getLoopDepth() > MaxLoopDepth ||
      !Ctx.isInvariant(Goal.Right, *R->L))
    return false;
  return isKnown({Goal.Predicate, R->First, Goal.Right}, R->Entry) &&
         isKnown({Goal.Predicate, R->Next, Goal.Right}, R->Back);
}

/// A counter that starts on one side of its limit and moves toward it by steps
/// that cannot jump over it, stays on that side for as long as it differs.
Condition Ranges::orderLoopTest(Condition C, Point Back) const {
  for (Value *Moving : {C.Left, C.Right}) {
    Value *Limit = Moving == C.Left ? C.Right : C.Left;
    auto [Base, Lead] = splitConstant(Moving);
    std::optional<Recurrence> R = Ctx.recurrence(Base);
    auto *Step = R ? dyn_cast_or_null<ConstantInt>(R->Step) : nullptr;
    if (!Step || R->Back.Block != Back.Block || R->Back.To != Back.To ||
        !Ctx.isInvariant(Limit, *R->L) ||
        !Step->getValue().abs().isPowerOf2() ||
        !(Lead.isZero() || Lead == Step->getValue()))
      continue;
    KnownBits Gap = KnownBits::sub(bits(Limit), bits(R->First));
    if (Gap.countMinTrailingZeros() < Step->getValue().countr_zero())
      continue;
    auto Order = Step->isNegative() ? CmpInst::ICMP_SGT : CmpInst::ICMP_SLT;
    auto AtStart =
        Lead.isZero() ? CmpInst::getNonStrictPredicate(Order) : Order;
    if (isKnown({AtStart, R->First, Limit}, R->Entry))
      return {Order, Moving, Limit};
  }
  return C;
}

SmallVector<Condition, 8> Ranges::conditionsAt(Point P) const {
  SmallVector<Condition, 8> Found = Ctx.conditionsAt(P);
  if (P.To)
    for (Condition &C : Found)
      if (C.Predicate == CmpInst::ICMP_NE)
        C = orderLoopTest(C, P);
  return Found;
}

ConstantRange Ranges::refine(Value *V, ArrayRef<Condition> Known) const {
  ConstantRange R = of(V);
  if (isa<Constant>(V))
    return R;
  // Farthest first: `!= 0` can only trim a range that is already narrow.
  for (const Condition &C : reverse(Known))
    for (bool Swap : {false, true}) {
      Value *Side = Swap ? C.Right : C.Left, *Other = Swap ? C.Left : C.Right;
      if (Side->getType() != V->getType())
        continue;
      auto [Base, Shift] =
          Side == V ? std::pair(V, APInt(width(V), 0)) : splitConstant(Side);
      if (Base == V)
        R = R.intersectWith(
            ConstantRange::makeAllowedICmpRegion(
                Swap ? CmpInst::getSwappedPredicate(C.Predicate) : C.Predicate,
                of(Other))
                .subtract(Shift),
            Signed);
    }
  return R;
}

/// The operand of \p V, if that is a cast, or a sum or quotient with a
/// constant.
static Value *onlyInput(Value *V) {
  Value *Input;
  const APInt *C;
  bool IsSimple =
      match(V, m_ZExtOrSExt(m_Value(Input))) ||
      match(V, m_Add(m_Value(Input), m_APInt(C))) ||
      (match(V, m_Shr(m_Value(Input), m_APInt(C))) && C->ult(width(V))) ||
      (match(V, m_IDiv(m_Value(Input), m_APInt(C))) && C->isStrictlyPositive());
  return IsSimple ? Input : nullptr;
}

/// `i + 1` is often computed before the test of `i`, and a loop up to `n / 32`
/// is guarded by `n > 63`.
ConstantRange Ranges::refineThrough(Value *V, ArrayRef<Condition> Known) const {
  ConstantRange R = refine(V, Known);
  Value *Input = onlyInput(V);
  if (!Input)
    return R;
  ConstantRange From = refine(Input, Known);
  auto *Cast = dyn_cast<CastInst>(V);
  auto *Step = dyn_cast<BinaryOperator>(V);
  return R.intersectWith(
      Cast   ? From.castOp(Cast->getOpcode(), width(V))
      : Step ? From.binaryOp(Step->getOpcode(), of(Step->getOperand(1)))
             : R,
      Signed);
}

ConstantRange Ranges::at(Value *V, Point P) const {
  if (!P.Block || (!Tested.contains(V) && !Tested.contains(onlyInput(V))))
    return of(V);
  return refineThrough(V, conditionsAt(P));
}

std::optional<Recurrence> Ranges::counterOf(const Recurrence &Of) const {
  for (const Condition &C : Ctx.conditionsAt(Of.Back))
    for (Value *Side : {C.Left, C.Right})
      for (PHINode &Phi : Of.Phi->getParent()->phis())
        if (isTracked(&Phi) &&
            (Side == &Phi ||
             Side == Phi.getIncomingValueForBlock(Of.Back.Block)))
          if (auto R = Ctx.recurrence(&Phi); R && R->Step)
            return R;
  return std::nullopt;
}

ConstantRange Ranges::evaluatePhi(PHINode &Phi) const {
  ConstantRange R = ConstantRange::getEmpty(width(&Phi));
  for (auto [In, From] : zip(Phi.incoming_values(), Phi.blocks()))
    R = R.unionWith(at(In, {From, Phi.getParent()}), Signed);

  std::optional<Recurrence> Own = Ctx.recurrence(&Phi);
  if (auto *Next = Own ? dyn_cast<SelectInst>(Own->Next) : nullptr)
    if (std::optional<Stages> Of = Stages::endedBy(Next->getCondition(), Ctx);
        Of && Of->Counter.Phi == &Phi)
      return {APInt(width(&Phi), 0), APInt(width(&Phi), Of->Count)};

  // What moves in step with the loop's counter moves only as often as it does.
  std::optional<Recurrence> Counter =
      Own && Own->Step ? counterOf(*Own) : std::nullopt;
  if (!Counter || Counter->Phi == &Phi || R.isEmptySet())
    return R;
  ConstantRange Count = of(Counter->Phi), Stride = of(Counter->Step),
                Step = of(Own->Step);
  if (Count.isEmptySet() || Stride.isEmptySet() || Step.isEmptySet() ||
      !(Stride.isAllPositive() || Stride.isAllNegative()) ||
      Count.signedAddMayOverflow(Stride) !=
          ConstantRange::OverflowResult::NeverOverflows)
    return R;
  APInt Trips = (Count.getSignedMax() - Count.getSignedMin())
                    .udiv(Stride.abs().getUnsignedMin());
  if (Trips.getActiveBits() >= width(&Phi))
    return R;
  ConstantRange Iteration(APInt(width(&Phi), 0),
                          Trips.zextOrTrunc(width(&Phi)) + 1);
  return R.intersectWith(
      at(Own->First, Own->Entry).add(Step.multiply(Iteration)), Signed);
}

ConstantRange Ranges::evaluate(Instruction &I) const {
  if (auto *Phi = dyn_cast<PHINode>(&I))
    return evaluatePhi(*Phi);
  if (Value *FromLane = broadcastValue(I))
    return of(FromLane);
  Point Here = Ctx.pointOf(I);
  auto Operand = [&](unsigned N) { return at(I.getOperand(N), Here); };
  ConstantRange Full = ConstantRange::getFull(width(&I));

  if (auto *Call = dyn_cast<IntrinsicInst>(&I)) {
    SmallVector<ConstantRange, 2> Args{Operand(0)};
    // A flag that makes some input poison is not to be trusted.
    if (Call->arg_size() > 1)
      Args.push_back(width(Call->getArgOperand(1)) == 1 && width(&I) != 1
                         ? ConstantRange(APInt(1, 0))
                         : Operand(1));
    return width(&I) == 1
               ? Full
               : ConstantRange::intrinsic(Call->getIntrinsicID(), Args);
  }
  if (isa<SelectInst>(I)) {
    auto *Compare = dyn_cast<ICmpInst>(I.getOperand(0));
    auto Arm = [&](unsigned N) {
      if (!Compare || !isTracked(Compare->getOperand(0)))
        return Operand(N);
      Condition C{N == 1 ? Compare->getPredicate()
                         : Compare->getInversePredicate(),
                  Compare->getOperand(0), Compare->getOperand(1)};
      auto [Base, Shift] = splitConstant(I.getOperand(N));
      return Operand(N)
          .intersectWith(refine(I.getOperand(N), C), Signed)
          .intersectWith(refine(Base, C).add(Shift), Signed);
    };
    return Arm(1).unionWith(Arm(2), Signed);
  }
  if (std::optional<Saturating> Step = Saturating::of(&I)) {
    auto Arm = [&](CmpInst::Predicate Is, int Added) {
      return at(Step->count(), Here)
          .intersectWith(
              ConstantRange::makeAllowedICmpRegion(Is, of(Step->limit())),
              Signed)
          .add(APInt(width(&I), Added + Step->Shift, /*isSigned=*/true));
    };
    CmpInst::Predicate Below = Step->IsBelow.Predicate;
    return Arm(Below, 1).unionWith(Arm(CmpInst::getInversePredicate(Below), 0),
                                   Signed);
  }
  if (auto *Cast = dyn_cast<CastInst>(&I))
    return Operand(0).castOp(Cast->getOpcode(), width(&I));
  if (isa<FreezeInst>(I))
    return Operand(0);

  ConstantRange L = Operand(0), R = Operand(1);
  if (L.isEmptySet() || R.isEmptySet())
    return ConstantRange::getEmpty(width(&I));
  // The hardware divides by zero and shifts too far, with results of its own.
  if ((I.isIntDivRem() && R.contains(APInt(width(&I), 0))) ||
      (I.isShift() && R.getUnsignedMax().uge(width(&I)) &&
       !(I.getOpcode() != Instruction::Shl && L.isAllNonNegative())))
    return Full;
  if (I.isShift() && R.getUnsignedMax().uge(width(&I)))
    return {APInt(width(&I), 0), L.getUnsignedMax() + 1};
  ConstantRange Result = L.binaryOp(cast<BinaryOperator>(I).getOpcode(), R);
  if (I.getOpcode() == Instruction::Or && isDisjoint(I))
    Result = Result.intersectWith(L.add(R), Signed);
  if (I.isBitwiseLogicOp())
    Result = Result.intersectWith(
        ConstantRange::fromKnownBits(evaluateBits(I), /*IsSigned=*/true),
        Signed);
  return Result.isEmptySet() ? Full : Result;
}

KnownBits Ranges::evaluateBits(Instruction &I) const {
  auto Operand = [&](unsigned N) { return bits(I.getOperand(N)); };
  switch (I.getOpcode()) {
  case Instruction::Add:
    return KnownBits::add(Operand(0), Operand(1));
  case Instruction::Sub:
    return KnownBits::sub(Operand(0), Operand(1));
  case Instruction::Mul:
    return KnownBits::mul(Operand(0), Operand(1));
  case Instruction::And:
    return Operand(0) & Operand(1);
  case Instruction::Or:
    return Operand(0) | Operand(1);
  case Instruction::Xor:
    return Operand(0) ^ Operand(1);
  case Instruction::Shl:
  case Instruction::LShr:
  case Instruction::AShr: {
    KnownBits By = Operand(1), Result(width(&I));
    if (By.getMaxValue().ult(width(&I)))
      return I.getOpcode() == Instruction::Shl ? KnownBits::shl(Operand(0), By)
             : I.getOpcode() == Instruction::LShr
                 ? KnownBits::lshr(Operand(0), By)
                 : KnownBits::ashr(Operand(0), By);
    if (I.getOpcode() == Instruction::Shl)
      Result.Zero.setLowBits(Operand(0).countMinTrailingZeros());
    return Result;
  }
  case Instruction::ZExt:
  case Instruction::Trunc:
  case Instruction::Freeze:
    return Operand(0).zextOrTrunc(width(&I));
  case Instruction::SExt:
    return Operand(0).sext(width(&I));
  default:
    break;
  }
  std::optional<KnownBits> Common;
  if (isa<PHINode, SelectInst, MinMaxIntrinsic>(I))
    for (Value *In : drop_begin(I.operand_values(), isa<SelectInst>(I)))
      if (isTracked(In) && !of(In).isEmptySet())
        Common = Common ? Common->intersectWith(bits(In)) : bits(In);
  return Common.value_or(KnownBits(width(&I)));
}

/// Moves the ends of \p New that have passed those of \p Old to the next of a
/// few steps, so that loops settle; narrowing wins the precision back.
static ConstantRange widen(const ConstantRange &Old, const ConstantRange &New) {
  unsigned Bits = New.getBitWidth();
  APInt Low = New.getSignedMin(), High = New.getSignedMax();
  auto Step = [&](const APInt &Magnitude) {
    for (unsigned Size : {10, 20, 29, 40})
      if (Size < Bits && Magnitude.isIntN(Size))
        return APInt::getLowBitsSet(Bits, Size);
    return APInt::getSignedMaxValue(Bits);
  };
  if (Low.slt(Old.getSignedMin()))
    Low = Low.isStrictlyPositive() ? APInt(Bits, 1)
          : Low.isZero()           ? Low
                                   : ~Step(~Low);
  if (High.sgt(Old.getSignedMax()))
    High = Step(High.isNegative() ? APInt(Bits, 0) : High);
  return ConstantRange::getNonEmpty(Low, High + 1);
}

/// Drops from the ends of \p R the values that do not end in the bits \p Low.
static ConstantRange trim(const ConstantRange &R, const KnownBits &Low) {
  APInt Mask = Low.Zero | Low.One;
  if (R.isEmptySet() || R.isSignWrappedSet() || Mask.isZero() ||
      Mask.isAllOnes())
    return R;
  APInt First = R.getSignedMin(), Last = R.getSignedMax();
  APInt Up = (Low.One - First) & Mask, Down = (Last - Low.One) & Mask;
  if ((Last - First).ult(Up))
    return R;
  return ConstantRange::getNonEmpty(First + Up, Last - Down + 1);
}

bool Ranges::update(Instruction &I, bool Narrowing) {
  ConstantRange New = evaluate(I);
  if (New.isEmptySet())
    return false;
  KnownBits Low = evaluateBits(I);
  State &S = States.find(&I)->second;
  if (Narrowing) {
    New = trim(New.intersectWith(S.Range, Signed), S.Low);
    if (!S.Range.contains(New) || New.isEmptySet())
      return false;
    return std::exchange(S.Range, New) != New;
  }

  bool First = S.Range.isEmptySet();
  if (Low.hasConflict())
    Low.resetAll();
  if (!First)
    Low = Low.intersectWith(S.Low);
  unsigned Run = (Low.Zero | Low.One).countr_one();
  Low.Zero = Low.Zero.getLoBits(Run);
  Low.One = Low.One.getLoBits(Run);
  if (!First && isa<PHINode>(I) && !S.Range.contains(New)) {
    New = New.unionWith(S.Range, Signed);
    if (++S.Growth > FreeGrowth)
      New = widen(S.Range, New);
  } else if (!First && isa<PHINode>(I)) {
    New = S.Range;
  }
  New = trim(New, Low);
  bool Changed = New != S.Range || Low != S.Low;
  S.Range = New;
  S.Low = Low;
  return Changed;
}
