//===- Assume.cpp - What an entry test takes to be small ------------------===//

#include "Assume.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace smemguard;

/// No size is taken to be larger than shared memory, and no factor so large
/// that the product of two wraps.
static constexpr unsigned SizeBits = 18, FactorBits = 14;

namespace {
struct Assumer {
  void add(Value *V, unsigned Bits, bool Positive = false);
  void add(const Polynomial &P, unsigned Bits);
  bool mayWellBeNegative(Value *V) const;

  Prover &Plain, *Outer;
  const ProofContext &Ctx = Plain.context();
  DenseSet<std::tuple<Value *, unsigned, unsigned>> Visited;
  Assumptions Out;
};
} // namespace

/// What goes into a loop is often a difference, as in `for (i = -r; i <= r;`.
bool Assumer::mayWellBeNegative(Value *V) const {
  return Outer && any_of(Outer->symbols().modular(V).terms(),
                         [](auto &T) { return T.Coefficient < 0; });
}

void Assumer::add(const Polynomial &P, unsigned Bits) {
  for (const Polynomial::Term &T : P.terms())
    for (AtomId Id : T.Atoms) {
      if (!Id)
        continue;
      const Atom &A = Plain.symbols()[Id];
      unsigned Limit = T.Atoms[1] ? FactorBits : Bits;
      if (A.V)
        add(A.V, Limit);
      else if (A.K != Atom::Remainder)
        for (const Polynomial *Part : {&A.A, &A.B})
          add(*Part, SizeBits);
    }
}

/// Finds the uniform values that decide how large \p V gets.
void Assumer::add(Value *V, unsigned Bits, bool Positive) {
  constexpr unsigned MaxVisited = 2000;
  if (isa<Constant>(V) || !V->getType()->isIntegerTy() ||
      V->getType()->getIntegerBitWidth() > 64 || Visited.size() > MaxVisited ||
      !Visited.insert({V, Bits, Positive}).second)
    return;
  Symbols &Terms = Plain.symbols();
  Polynomial Parts = Terms.modular(V);
  bool IsAtom = Parts.terms().size() == 1 && Parts.atoms().size() == 1 &&
                Terms[Parts.atoms().front()].V == V;
  auto *I = dyn_cast<Instruction>(V);
  unsigned Width = V->getType()->getIntegerBitWidth();
  // Of a quotient it is better to know the operands.
  bool IsOpaque = IsAtom && !(I && I->isIntDivRem());
  if (Ctx.isUniform(V) && (IsOpaque || Positive)) {
    if (Ctx.dependsOnBlock(V) || Width <= Bits + 2)
      return;
    int64_t Most = 1 << Bits;
    int64_t Least = Positive                                   ? 1
                    : Bits == SizeBits && mayWellBeNegative(V) ? -Most
                                                               : 0;
    ConstantRange Small(APInt(Width, Least, true), APInt(Width, Most + 1));
    if (!Small.contains(Plain.ranges().of(V))) {
      ConstantRange &Taken = Out.try_emplace(V, Small).first->second;
      Taken = Taken.intersectWith(Small);
    }
    return;
  }
  if (!IsAtom)
    add(Parts, Bits);
  if (!IsAtom || !I)
    return;

  auto Operand = [&](unsigned N, unsigned Limit, bool Divisor = false) {
    add(I->getOperand(N), Limit, Divisor);
  };
  if (std::optional<Saturating> Step = Saturating::of(I)) {
    add(Step->count(), Bits);
    add(Step->limit(), Bits, /*Positive=*/true);
  } else if (I->isIntDivRem()) {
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
        R->Step ? Plain.ranges().counterOf(*R) : R;
    for (const Condition &C : Ctx.conditionsAt(R->Back))
      if (Counter && (is_contained({C.Left, C.Right}, Counter->Next) ||
                      is_contained({C.Left, C.Right}, Counter->Phi)))
        for (Value *Side : {C.Left, C.Right})
          add(Side, Bits);
  }
}

Assumptions smemguard::assumeSmall(ArrayRef<BoundsSite *> Sites, Prover &Plain,
                                   Prover *Outer) {
  Assumer Found{Plain, Outer};
  for (BoundsSite *S : Sites)
    for (Value *V : S->inputs())
      if (V)
        Found.add(V, SizeBits);
  return std::move(Found.Out);
}
