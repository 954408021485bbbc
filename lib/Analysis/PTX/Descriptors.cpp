//===- Descriptors.cpp - Where a matrix descriptor points -----------------===//

#include "Footprints.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace smemguard;

/// Sets the address of \p A from a matrix descriptor, whose low 14 bits are
/// bits 4 to 17 of the matrix's start, if the IR shows how it was put together.
static void decodeDescriptor(Value *V, Access &A) {
  using namespace PatternMatch;
  auto Misses = [&](Value *Other, uint64_t Field) {
    APInt Zero = computeKnownBits(Other, A.I->getDataLayout()).Zero;
    return (Zero.zextOrTrunc(64).getZExtValue() & Field) == Field;
  };
  uint64_t Field = 0x3FFF, Start = 0, N = 0;
  bool Shifted = false;
  for (unsigned Steps = 0; Steps != 16; ++Steps) {
    Value *X = nullptr, *Y = nullptr;
    if (V->getType()->getScalarSizeInBits() < unsigned(bit_width(Field)))
      return;
    if (match(V, m_CombineOr(m_ZExt(m_Value(X)), m_Trunc(m_Value(X)))) ||
        (match(V, m_And(m_Value(X), m_ConstantInt(N))) &&
         Misses(X, Field & ~N))) {
      V = X;
    } else if (Shifted) {
      A.Address = V;
      A.Displacement = Start;
      A.Bytes = 16;
      return;
    } else if (match(V, m_Add(m_Value(X), m_ConstantInt(N))) &&
               (N & Field) < Field / 2) {
      Start += (N & Field) << 4;
      V = X;
    } else if (match(V, m_Or(m_Value(X), m_Value(Y))) &&
               (Misses(Y, Field) || Misses(X, Field))) {
      V = Misses(Y, Field) ? X : Y;
    } else if (match(V, m_LShr(m_Value(X), m_SpecificInt(4)))) {
      V = X;
      Field <<= 4;
      Shifted = true;
    } else {
      return;
    }
  }
}

void ptx::addDescriptorAccesses(Access A, const Operation &Op,
                                SmallVectorImpl<Access> &Out) {
  A.Form = AddressForm::Shared;
  // The other warps of a warpgroup cannot finish the instruction alone.
  A.Synchronising = A.Collective;
  A.Unknown = "its extent is in a matrix descriptor";
  size_t Before = Out.size();
  for (const Term &T : Op.Values)
    if (Value *V = T.integer(); V && V->getType()->isIntegerTy(64))
      decodeDescriptor(V, Out.emplace_back(A));
  if (Out.size() == Before)
    Out.push_back(A);
}
