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

static Value *descriptorAt(const ptx::Operation &Op, unsigned N) {
  Value *V = N < Op.Values.size() ? Op.Values[N].integer() : nullptr;
  return V && V->getType()->isIntegerTy(64) ? V : nullptr;
}

/// Operands A and B. One whose Descriptor is null is not in shared memory.
using Operands = std::array<Matrix, 2>;

/// `d, a, b, ...`, which for 16-bit types end in the transpositions.
static Operands ofWgmma(const ptx::Operation &Op, ArrayRef<StringRef> Words) {
  Operands M{Matrix{descriptorAt(Op, 1)}, Matrix{descriptorAt(Op, 2)}};
  unsigned Columns = 0, Depth = 0;
  if (none_of(Words,
              [&](StringRef Word) {
                return Word.consume_front("m64n") &&
                       !Word.consumeInteger(10, Columns) &&
                       Word.consume_front("k") && !Word.getAsInteger(10, Depth);
              }) ||
      Columns > 256 || Op.Values.size() < 4)
    return M;
  bool Sparse = is_contained(Words, "sp");
  M[1].DepthBytes <<= Sparse;
  for (unsigned N : {0, 1}) {
    std::optional<int64_t> Transposed = 0;
    if (Depth == 16U << Sparse)
      Transposed = Op.Values[Op.Values.size() - 2 + N].constant();
    M[N].Rows = !Transposed ? 0 : N ? Columns : 64;
    M[N].Transposed = Transposed != 0;
  }
  return M;
}

/// `a, b, idesc` or `b, idesc`; the shape is in the bits of idesc.
static Operands ofMma(const ptx::Operation &Op, ArrayRef<StringRef> Words) {
  bool HasA = descriptorAt(Op, 1);
  Operands M{Matrix{HasA ? descriptorAt(Op, 0) : nullptr},
             Matrix{descriptorAt(Op, HasA)}};
  if (Op.Values.size() <= HasA + 1U)
    return M;
  std::optional<int64_t> Bits = Op.Values[HasA + 1].constant();
  const auto *Kind =
      find_if(Words, [](StringRef Word) { return Word.starts_with("kind::"); });
  if (!Bits || Kind == Words.end() ||
      (Kind->starts_with("kind::mxf4") && (*Bits >> 31 & 1)))
    return M;
  // Each block of a pair holds half of each operand.
  unsigned Blocks = is_contained(Words, "cta_group::2") ? 2 : 1;
  M[0].Rows = (*Bits >> 24 & 31) * 16 / Blocks;
  M[1].Rows = (*Bits >> 17 & 63) * 8 / Blocks;
  M[1].DepthBytes <<= is_contained(Words, "sp");
  for (unsigned N : {0, 1}) {
    M[N].ElementBytes = *Kind == "kind::tf32"  ? 4
                        : *Kind == "kind::f16" ? 2
                                               : 1;
    M[N].Transposed = *Bits >> (15 + N) & 1;
  }
  return M;
}

/// The shape is a qualifier, such as .128x256b.
static Operands ofCopy(const ptx::Operation &Op, ArrayRef<StringRef> Words) {
  Matrix M{descriptorAt(Op, 0)};
  for (StringRef Word : Words)
    if (uint8_t Rows = 0; !Word.consumeInteger(10, Rows) &&
                          (Word == "x128b" || Word == "x256b")) {
      M.Rows = Rows;
      M.DepthBytes = Word == "x128b" ? 16 : 32;
    }
  return {M, Matrix{}};
}

void ptx::addDescriptorAccesses(Access A, const Operation &Op,
                                SmallVectorImpl<Access> &Out) {
  A.Form = AddressForm::Shared;
  // The other warps of a warpgroup cannot finish the instruction alone.
  A.Synchronising = A.Collective;
  A.Unknown = "its extent is in a matrix descriptor";
  SmallVector<StringRef, 8> Words = wordsOf(Op.Opcode);
  bool IsWgmma = Words[0] == "wgmma";
  size_t Before = Out.size();
  for (Matrix M : (IsWgmma            ? ofWgmma
                   : Words[1] == "cp" ? ofCopy
                                      : ofMma)(Op, Words)) {
    if (!M.Descriptor)
      continue;
    if (M.Rows % 8)
      M.Rows = 0;
    // An absolute leading address, and atoms of 32 bytes.
    if (!IsWgmma)
      M.OtherModes = 1ULL << 52 | 1ULL << 61;
    Out.emplace_back(A).Shape = M;
    decodeDescriptor(M.Descriptor, Out.back());
  }
  // Operand A of a wgmma is a descriptor that is made inside the PTX, unless it
  // is a list of registers.
  if (Out.size() == Before ||
      (IsWgmma && (!descriptorAt(Op, 2) ||
                   (!descriptorAt(Op, 1) && !Op.Values[1].IsList))))
    Out.push_back(A);
}
