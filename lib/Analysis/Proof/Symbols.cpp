//===- Symbols.cpp - Integers as polynomials ------------------------------===//

#include "smemguard/Analysis/Proof/Symbols.h"
#include "smemguard/Analysis/Proof/Counters.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace smemguard;

static constexpr unsigned MaxDepth = 48;
/// Atoms are walked as trees, which double with each `x / 2 + x % 2`.
static constexpr unsigned MaxAtomSize = 200;

bool Atom::isMinimum() const {
  auto IsNegative = [](const Polynomial::Term &T) { return T.Coefficient < 0; };
  return K == Maximum && all_of(A.terms(), IsNegative) &&
         all_of(B.terms(), IsNegative);
}

/// The range of a derived atom, from those of its operands.
static Interval apply(Atom::Kind K, Interval A, Interval B) {
  using Number = Interval::Number;
  if (K == Atom::Maximum)
    return {std::max(A.Low, B.Low), std::max(A.High, B.High)};
  if (K == Atom::Ones) {
    auto Fill = [](Number N) {
      return NextPowerOf2(uint64_t(std::clamp<Number>(N, 0, INT32_MAX))) - 1;
    };
    return {Fill(A.Low), Fill(A.High)};
  }
  B.Low = std::max<Number>(B.Low, 1);
  B.High = std::max(B.High, B.Low);
  auto Floor = [](Number X, Number Y) { return X / Y - (X % Y < 0); };
  Interval Quotient;
  if (A.isBounded())
    Quotient = {Floor(A.Low, A.Low < 0 ? B.Low : B.High),
                Floor(A.High, A.High < 0 ? B.High : B.Low)};
  if (K == Atom::Quotient)
    return Quotient;
  return A.Low == A.High && B.Low == B.High ? A + -(B * Quotient)
                                            : Interval{0, B.High - 1};
}

Interval Symbols::range(const Polynomial &P,
                        function_ref<Interval(AtomId)> RangeOf) {
  if (!P.isValid())
    return {};
  Interval Sum = Interval::exactly(0);
  for (const Polynomial::Term &T : P.terms()) {
    Interval Product = Interval::exactly(T.Coefficient);
    for (AtomId A : T.Atoms)
      if (A)
        Product = Product * RangeOf(A);
    Sum = Sum + Product;
  }
  return Sum;
}

Interval Symbols::evaluate(const Polynomial &P,
                           function_ref<Interval(const Atom &)> OfValue) const {
  return range(P, [&](AtomId Id) {
    const Atom &A = (*this)[Id];
    return A.V ? OfValue(A)
               : apply(A.K, evaluate(A.A, OfValue), evaluate(A.B, OfValue));
  });
}

bool Symbols::isUniform(const Polynomial &P) const {
  return P.isValid() &&
         all_of(P.atoms(), [&](AtomId A) { return (*this)[A].Uniform; });
}

Polynomial Symbols::valueAtom(Value *V, Atom::Kind K) {
  ConstantRange R = Numeric.of(V);
  Interval Range = Interval::of(R);
  if (K == Atom::Unsigned && !R.isEmptySet())
    Range = {R.getUnsignedMin().getZExtValue(),
             R.getUnsignedMax().getZExtValue()};
  if (Range.Low == Range.High && Range.fitsSigned(64))
    return int64_t(Range.Low);
  auto [It, New] = ValueAtoms.try_emplace({V, K}, Atoms.size() + 1);
  if (New)
    Atoms.push_back({K,
                     V,
                     {},
                     {},
                     Range,
                     Ctx.isUniform(V),
                     Ctx.dependsOnBlock(V),
                     Ctx.position(V)});
  return Polynomial::atom(It->second);
}

Polynomial Symbols::derivedAtom(Atom::Kind K, const Polynomial &A,
                                const Polynomial &B) {
  if (!A.isValid() || !B.isValid())
    return A + B;
  Interval Range = apply(K, range(A), range(B));
  if (Range.Low == Range.High && Range.fitsSigned(64))
    return int64_t(Range.Low);
  Atom Derived{K, nullptr, A, B, Range, isUniform(A) && isUniform(B)};
  for (const Polynomial *Part : {&A, &B})
    for (AtomId X : Part->atoms()) {
      Derived.ByBlock |= (*this)[X].ByBlock;
      Derived.Position = std::max(Derived.Position, (*this)[X].Position);
      Derived.Size += (*this)[X].Size;
    }
  if (Derived.Size > MaxAtomSize)
    return Polynomial::invalid();
  auto [It, New] = DerivedAtoms.try_emplace({K, A, B}, Atoms.size() + 1);
  if (New)
    Atoms.push_back(std::move(Derived));
  return Polynomial::atom(It->second);
}

/// The greatest divisor of a constant \p B that A's variable part has too.
static int64_t commonFactor(const Polynomial &A, const Polynomial &B) {
  return A.isValid() ? A.commonFactor(B.asConstant().value_or(1)) : 1;
}

Polynomial Symbols::quotient(const Polynomial &A, const Polynomial &B) {
  if (B == 1)
    return A;
  if (int64_t Factor = commonFactor(A, B); Factor > 1)
    return quotient(A.floorDividedBy(Factor), B.floorDividedBy(Factor));
  // (g * k - 1) / g is k - 1, which saves an entry test a division.
  if (auto Divisor = B.atoms(); Divisor.size() == 1 &&
                                B == Polynomial::atom(Divisor[0]) &&
                                range(B).Low > 0)
    if (auto [Times, Rest] = A.split(Divisor[0]); Rest == -1)
      return Times - 1;
  return derivedAtom(Atom::Quotient, A, B);
}

Polynomial Symbols::remainder(const Polynomial &A, const Polynomial &B) {
  if (Polynomial Whole = quotient(A, B); Whole.asConstant() || B == 1)
    return A - B * Whole;
  if (int64_t Factor = commonFactor(A, B); Factor > 1) {
    Polynomial Smaller = A.floorDividedBy(Factor);
    return A +
           (remainder(Smaller, B.floorDividedBy(Factor)) - Smaller) * Factor;
  }
  return derivedAtom(Atom::Remainder, A, B);
}

Polynomial Symbols::maximum(const Polynomial &A, const Polynomial &B) {
  Interval Gap = range(A - B);
  if (Gap.Low >= 0 || Gap.High <= 0)
    return Gap.Low >= 0 ? A : B;
  return derivedAtom(Atom::Maximum, std::min(A, B), std::max(A, B));
}

Polynomial Symbols::ones(const Polynomial &A) {
  return derivedAtom(Atom::Ones, A, 0);
}

Polynomial Symbols::exact(Value *V) {
  Form F = form(V);
  return F.Exact ? F.P : valueAtom(V, Atom::Signed);
}

Polynomial Symbols::exactUnsigned(Value *V, Point P) {
  if (Numeric.at(V, P).isAllNonNegative())
    return exact(V);
  if (Polynomial Whole = modular(V);
      range(Whole).Low >= 0 && range(Whole).fitsSigned(width(V) + 1))
    return Whole;
  return valueAtom(V, Atom::Unsigned);
}

Symbols::Form Symbols::form(Value *V) {
  if (auto It = Forms.find(V); It != Forms.end())
    return It->second;
  SaveAndRestore Deeper(Depth, Depth + 1);
  auto *I = dyn_cast<Instruction>(V);
  std::optional<Form> F =
      I && Depth < MaxDepth && !Ctx.isOutside(I) ? takeApart(*I) : std::nullopt;
  if (!F || !F->P.isValid())
    F = Form{valueAtom(V, Atom::Signed), true};
  return Forms[V] = *F;
}

/// Turns `i / w * w + i % w` back into `i`, and `i - i % w` into `i / w * w`.
Polynomial Symbols::rejoin(Polynomial P) {
  for (AtomId Id : P.atoms()) {
    const Atom &Rest = (*this)[Id];
    if (Rest.K != Atom::Remainder)
      continue;
    Polynomial Whole = quotient(Rest.A, Rest.B);
    auto [Factor, Others] = P.split(Id);
    Polynomial Joined = Others + Factor * (Rest.A - Rest.B * Whole);
    auto IsGone = [&](const Polynomial &Part) {
      return !Part.asConstant() && none_of(Part.atoms(), [&](AtomId X) {
        return is_contained(Joined.atoms(), X);
      });
    };
    if (Joined.isValid() && (IsGone(Whole) || IsGone(Rest.A)))
      P = Joined;
  }
  return P;
}

/// L + R, L - R or L * R.
Symbols::Form Symbols::combine(Instruction &I, unsigned Opcode, Value *L,
                               Value *R, Point Here) {
  auto Apply = [&](auto A, auto B) {
    return Opcode == Instruction::Mul   ? A * B
           : Opcode == Instruction::Add ? A + B
                                        : A + -B;
  };
  Polynomial Wrapped = rejoin(Apply(modular(L), modular(R))).reduced(width(&I));
  if (range(Wrapped).fitsSigned(width(&I)))
    return {Wrapped, true};
  if (Apply(Interval::of(Numeric.at(L, Here)),
            Interval::of(Numeric.at(R, Here)))
          .fitsSigned(width(&I)))
    return {Apply(exact(L), exact(R)), true};
  return {Wrapped, false};
}

/// \p I in terms of a stage counter, as for modular.
std::optional<Polynomial> Symbols::byStage(Instruction &I) {
  if (std::optional<Recurrence> R = Ctx.recurrence(&I))
    if (std::optional<Ring> Round = Ring::of(*R, Ctx))
      return modular(R->First) +
             (exact(Round->Counter.Phi) - exact(Round->Counter.First)) *
                 Round->Stride;
  std::optional<Stages> Of =
      isa<SelectInst>(I) ? Stages::endedBy(I.getOperand(0), Ctx) : std::nullopt;
  if (!Of)
    return std::nullopt;
  Polynomial On = modular(I.getOperand(Of->WrapsIf ? 2 : 1)),
             Jump = modular(I.getOperand(Of->WrapsIf ? 1 : 2)) - On;
  std::optional<Polynomial> Stride = Jump.dividedBy(Of->Count);
  if (!Stride)
    return std::nullopt;
  // The factor is Count if the counter starts again, and otherwise 0.
  Polynomial Stage = exact(Of->Counter.Phi);
  return On + *Stride * (Stage + 1 - remainder(Stage + 1, Of->Count));
}

std::optional<Symbols::Form> Symbols::takeApart(Instruction &I) {
  if (std::optional<Polynomial> P = byStage(I))
    return Form{*P, range(*P).fitsSigned(width(&I))};
  if (auto *Pick = dyn_cast<MinMaxIntrinsic>(&I);
      Pick && Ctx.isUniform(Pick) && Pick->getIntrinsicID() == Intrinsic::smax)
    return Form{maximum(exact(Pick->getLHS()), exact(Pick->getRHS())), true};
  if (!isa<BinaryOperator, SExtInst, ZExtInst, TruncInst, FreezeInst, PHINode>(
          I) ||
      Saturating::of(&I) || !I.getNumOperands() || width(I.getOperand(0)) > 64)
    return std::nullopt;
  Point Here = Ctx.pointOf(I);
  Value *L = I.getOperand(0), *R = I.getOperand(I.getNumOperands() > 1);
  unsigned Bits = width(&I);
  auto *C = dyn_cast<ConstantInt>(R);
  auto Exactly = [](Polynomial P) { return Form{std::move(P), true}; };
  auto PowerOfTwo = [&]() -> std::optional<int64_t> {
    if (!C || C->getValue().uge(std::min(Bits - 1, 62U)))
      return std::nullopt;
    return int64_t(1) << C->getZExtValue();
  };

  switch (unsigned Opcode = I.getOpcode()) {
  case Instruction::PHI:
    // The optimiser may compute one value on each path, and join the copies.
    for (Value *In : I.operand_values())
      if (Ctx.position(In) >= Ctx.position(&I) || !(form(In).P == form(L).P) ||
          form(In).Exact != form(L).Exact)
        return std::nullopt;
    return form(L);
  case Instruction::Freeze:
    return form(L);
  case Instruction::SExt:
    return Exactly(exact(L));
  case Instruction::ZExt:
    return Exactly(exactUnsigned(L, Here));
  case Instruction::Trunc: {
    if (Interval::of(Numeric.at(L, Here)).fitsSigned(Bits))
      return Exactly(exact(L));
    Polynomial P = modular(L).reduced(Bits);
    return Form{P, range(P).fitsSigned(Bits)};
  }
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Mul:
    return combine(I, Opcode, L, R, Here);
  case Instruction::Shl:
    if (auto Factor = PowerOfTwo())
      return combine(I, Instruction::Mul, L,
                     ConstantInt::get(I.getType(), *Factor), Here);
    return std::nullopt;
  case Instruction::Or:
  case Instruction::Xor:
    if (Numeric.isDisjoint(I))
      return combine(I, Instruction::Add, L, R, Here);
    // Flipping every bit that may be set subtracts from the mask.
    if (Opcode == Instruction::Xor && C &&
        (Numeric.bits(L).Zero | C->getValue()).isAllOnes())
      return combine(I, Instruction::Sub, R, L, Here);
    return std::nullopt;
  case Instruction::And: {
    if (!C || C->isZero())
      return std::nullopt;
    // Bits that are clear in the operand may be taken as set in the mask.
    APInt Mask = C->getValue();
    unsigned Low = Mask.countr_zero();
    if (Low < std::min(Bits - 1, 62U) &&
        (Mask | Numeric.bits(L).Zero).ashr(Low).isAllOnes())
      return Exactly(quotient(exact(L), int64_t(1) << Low) *
                     (int64_t(1) << Low));
    if (Mask.isShiftedMask() && Mask.isIntN(std::min(Bits - 1, 62U)))
      return Exactly(remainder(quotient(modular(L), int64_t(1) << Low),
                               Mask.lshr(Low).getSExtValue() + 1) *
                     (int64_t(1) << Low));
    return std::nullopt;
  }
  case Instruction::AShr:
  case Instruction::LShr:
    if (auto Divisor = PowerOfTwo(); Divisor && *Divisor > 1)
      return Exactly(quotient(
          Opcode == Instruction::AShr ? exact(L) : exactUnsigned(L, Here),
          *Divisor));
    return std::nullopt;
  case Instruction::SDiv:
  case Instruction::UDiv:
  case Instruction::SRem:
  case Instruction::URem: {
    if (!Numeric.of(R).isAllPositive() || Numeric.of(R).isEmptySet())
      return std::nullopt;
    if (Opcode == Instruction::URem)
      return Exactly(remainder(exactUnsigned(L, Here), exact(R)));
    if (!Numeric.at(L, Here).isAllNonNegative())
      return std::nullopt;
    return Exactly(Opcode == Instruction::SRem ? remainder(exact(L), exact(R))
                                               : quotient(exact(L), exact(R)));
  }
  default:
    return std::nullopt;
  }
}
