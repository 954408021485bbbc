//===- Indexed.cpp - An offset as a scaled index --------------------------===//
//
// Any `int` can take the offset of `rows[t][i]`, `40 * t + 4 * i`, past 32
// bits. But the index `10 * t + i` cannot wrap all the way round into the
// array, so its test needs no 64-bit arithmetic.
//
//===----------------------------------------------------------------------===//

#include "Indexed.h"
#include "llvm/IR/PatternMatch.h"
#include <numeric>

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace smemguard;

static constexpr unsigned Bits = 24, MaxDepth = 5;

static bool isModest(const Indexed &X) {
  return isIntN(Bits, X.Scale) && isIntN(Bits, X.Constant);
}

static Indexed stripConstants(Value *Offset) {
  Indexed X{Offset}, Wide = X;
  bool OwnArithmetic = true;
  const APInt *C;
  Value *Inner;
  for (;;) {
    if (match(X.Index, m_c_Add(m_Value(Inner), m_APInt(C))) &&
        C->isSignedIntN(Bits))
      X.Constant += X.Scale * C->getSExtValue();
    else if (match(X.Index, m_Mul(m_Value(Inner), m_APInt(C))) &&
             C->isIntN(Bits) && !C->isZero())
      X.Scale *= C->getSExtValue();
    else if (match(X.Index, m_Shl(m_Value(Inner), m_APInt(C))) && C->ult(Bits))
      X.Scale <<= C->getZExtValue();
    else
      break;
    if (!isModest(X))
      return Wide;
    auto *Step = dyn_cast<Instruction>(std::exchange(X.Index, Inner));
    OwnArithmetic &= Step && Step->hasMetadata(LLVMContext::MD_nosanitize);
    if (OwnArithmetic)
      Wide = X;
  }
  // The program's own 64-bit arithmetic may wrap on purpose.
  if (!match(X.Index, m_ZExtOrSExt(m_Value(Inner))) ||
      Inner->getType()->getIntegerBitWidth() > 32)
    return Wide;
  return {Inner, isa<ZExtInst>(X.Index), X.Scale, X.Constant};
}

/// For `(array + i)[j]`, makes i + j the index. Sets \p MayWrap if a term has
/// 64 bits.
static Indexed factor(const Indexed &X, IRBuilderBase &B, bool &MayWrap,
                      unsigned Depth = 0) {
  Value *Left, *Right;
  if (X.isWide() && Depth != MaxDepth &&
      match(X.Index, m_Add(m_Value(Left), m_Value(Right)))) {
    Indexed L = factor(stripConstants(Left), B, MayWrap, Depth + 1),
            R = factor(stripConstants(Right), B, MayWrap, Depth + 1);
    int64_t Common = std::gcd(L.Scale, R.Scale);
    Indexed Sum{nullptr, false, X.Scale * Common,
                X.Constant + X.Scale * (L.Constant + R.Constant)};
    auto Term = [&](const Indexed &Side) {
      return Indexed{Side.Index, Side.Unsigned, Side.Scale / Common}.offset(B);
    };
    if (Common != 1 && isModest(Sum)) {
      Value *First = Term(L);
      Sum.Index = B.CreateAdd(First, Term(R));
      return Sum;
    }
  }
  MayWrap |= X.isWide();
  return X;
}

/// The low 32 bits of \p V, by 32-bit arithmetic. The optimiser would widen a
/// comparison of the truncated value again, wherever it sees that it fits.
static Value *lowHalf(IRBuilderBase &B, Value *V, unsigned Depth = 0) {
  Type *I32 = B.getInt32Ty();
  Value *X;
  if (match(V, m_ZExtOrSExt(m_Value(X))))
    return B.CreateIntCast(X, I32, isa<SExtInst>(V));
  auto *Step = dyn_cast<BinaryOperator>(V);
  if (!Step || Depth == MaxDepth ||
      !(match(V, m_Add(m_Value(), m_Value())) ||
        match(V, m_Mul(m_Value(), m_Value())) ||
        match(V, m_Shl(m_Value(),
                       m_SpecificInt_ICMP(CmpInst::ICMP_ULT, APInt(64, 32))))))
    return B.CreateTrunc(V, I32);
  Value *Left = lowHalf(B, Step->getOperand(0), Depth + 1);
  return B.CreateBinOp(Step->getOpcode(), Left,
                       lowHalf(B, Step->getOperand(1), Depth + 1));
}

Indexed Indexed::of(Value *Offset, uint64_t Reach, IRBuilderBase &B) {
  // The margin is more than any array has elements.
  constexpr uint64_t MaxIndex = (uint64_t(1) << 32) - (1 << 27);
  Indexed Plain = stripConstants(Offset);
  bool MayWrap = false;
  Indexed X = factor(Plain, B, MayWrap);
  if (X.isWide() && Reach / X.Scale < MaxIndex) {
    X.Index = lowHalf(B, X.Index);
    return X;
  }
  return MayWrap ? Plain : X;
}

Value *Indexed::offset(IRBuilderBase &B) const {
  Value *Result = B.CreateIntCast(Index, B.getInt64Ty(), !Unsigned);
  if (Scale != 1)
    Result = B.CreateMul(Result, B.getInt64(Scale));
  return Constant ? B.CreateAdd(Result, B.getInt64(Constant)) : Result;
}
