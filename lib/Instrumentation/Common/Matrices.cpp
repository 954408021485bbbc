//===- Matrices.cpp - The bytes behind a matrix descriptor ----------------===//
//
// A descriptor holds, in units of 16 bytes, the matrix's start at bit 0, its
// leading offset at bit 16 and its stride offset at bit 32, each in 14 bits.
// Its top two bits give the swizzle. The start is read from the descriptor
// itself, so it does not matter how the program advances that; the arithmetic
// is followed only to find the variable.
//
//===----------------------------------------------------------------------===//

#include "Matrices.h"
#include "llvm/Analysis/InstSimplifyFolder.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace smemguard;

static constexpr unsigned FieldBits = 14, MaxDepth = 12;
static constexpr uint32_t AddressMask = (1 << (FieldBits + 4)) - 1;

/// What \p V passes on, if it is a cast of an integer or a warp's broadcast.
static Value *passedOn(Value *V) {
  Value *X = nullptr;
  match(V,
        m_CombineOr(m_CombineOr(m_ZExtOrSExt(m_Value(X)), m_Trunc(m_Value(X))),
                    m_CombineOr(m_Freeze(m_Value(X)),
                                m_Intrinsic<Intrinsic::nvvm_shfl_sync_idx_i32>(
                                    m_Value(), m_Value(X)))));
  return X;
}

namespace {
/// The known bits of a descriptor, taking it that what is added to the start
/// carries into no other field.
class Fields {
public:
  explicit Fields(const DataLayout &DL) : DL(DL) {}
  KnownBits of(Value *V, unsigned Depth = 0);

private:
  KnownBits ofAddend(Value *V, unsigned Depth);

  const DataLayout &DL;
  /// For the phis under way, the bits of their first values.
  DenseMap<Value *, KnownBits> Assumed;
  unsigned Steps = 0;
};
} // namespace

/// With zeros in place of the start.
KnownBits Fields::ofAddend(Value *V, unsigned Depth) {
  KnownBits Bits = of(V, Depth);
  APInt Start = APInt::getLowBitsSet(Bits.getBitWidth(), 16);
  if (Bits.isConstant())
    return KnownBits::makeConstant((Bits.getConstant() + 0x8000) & ~Start);
  bool IsStep =
      (Bits.getBitWidth() < 64 || isa<CastInst, PHINode, SelectInst>(V) ||
       match(V, m_CombineOr(m_Mul(m_Value(), m_Value()),
                            m_Shl(m_Value(), m_Value())))) &&
      Bits.countMinTrailingZeros() < FieldBits && Bits.One.ule(Start);
  if (IsStep)
    Bits.setAllZero();
  Bits.Zero |= Start;
  Bits.One &= ~Start;
  return Bits;
}

KnownBits Fields::of(Value *V, unsigned Depth) {
  constexpr unsigned MaxSteps = 400;
  if (auto It = Assumed.find(V); It != Assumed.end())
    return It->second;
  auto *I = dyn_cast<Instruction>(V);
  unsigned Width = V->getType()->getIntegerBitWidth();
  if (!I || Width < 32 || Depth++ == MaxDepth || ++Steps > MaxSteps)
    return computeKnownBits(V, DL);
  auto Operand = [&](unsigned N) { return of(I->getOperand(N), Depth); };
  if (Value *X = passedOn(V))
    return isa<SExtInst>(V) ? of(X, Depth).sext(Width)
                            : of(X, Depth).zextOrTrunc(Width);
  switch (I->getOpcode()) {
  case Instruction::And:
    return Operand(0) & Operand(1);
  case Instruction::Or:
    return Operand(0) | Operand(1);
  case Instruction::Select:
    return Operand(1).intersectWith(Operand(2));
  case Instruction::Add: {
    KnownBits Sum = KnownBits::add(ofAddend(I->getOperand(0), Depth),
                                   ofAddend(I->getOperand(1), Depth));
    Sum.Zero.clearLowBits(16);
    return Sum;
  }
  case Instruction::PHI:
    // Whichever value enters the loop must hold for the others too.
    for (Value *In : I->operand_values()) {
      Assumed[V] = KnownBits(Width);
      KnownBits Bits = of(In, Depth);
      Bits.Zero.clearLowBits(16);
      Bits.One.clearLowBits(16);
      Assumed[V] = Bits;
      bool Holds =
          !Bits.One.isZero() && all_of(I->operand_values(), [&](Value *Next) {
            return of(Next, Depth).intersectWith(Bits) == Bits;
          });
      Assumed.erase(V);
      if (Holds)
        return Bits;
    }
    break;
  default:
    break;
  }
  return computeKnownBits(V, DL);
}

/// i32: from the start of \p M to its end, in the PTX ISA's canonical layouts.
static Value *extentOf(const Matrix &M, const KnownBits &Known,
                       IRBuilderBase &B) {
  auto N = [&](unsigned Number) { return B.getInt32(Number); };
  auto Field = [&](unsigned At, unsigned Bits) -> Value * {
    if (KnownBits Own = Known.extractBits(Bits, At); Own.isConstant())
      return N(Own.getConstant().getZExtValue());
    return B.CreateAnd(
        B.CreateTrunc(B.CreateLShr(M.Descriptor, At), B.getInt32Ty()),
        (1 << Bits) - 1);
  };
  Value *Leading = B.CreateShl(Field(16, FieldBits), 4),
        *Stride = B.CreateShl(Field(32, FieldBits), 4), *Swizzle = Field(62, 2),
        *Plain = B.CreateIsNull(Swizzle);
  // An atom has 8 lines of this many bytes. They run along K unless transposed.
  Value *Line = B.CreateSelect(Plain, N(16), B.CreateLShr(N(256), Swizzle));
  unsigned Along = M.Transposed ? M.Rows * M.ElementBytes : M.DepthBytes,
           Lines = M.Transposed ? M.DepthBytes / M.ElementBytes : M.Rows;
  Value *StepAlong = Leading, *StepAcross = Stride;
  if (M.Transposed) {
    StepAlong = B.CreateSelect(Plain, Stride, Leading);
    StepAcross = B.CreateSelect(Plain, Leading, Stride);
  } else {
    StepAlong = B.CreateSelect(Plain, Leading, N(0));
  }
  Value *LastAtom =
      B.CreateAdd(B.CreateMul(B.CreateUDiv(N(Along - 1), Line), StepAlong),
                  B.CreateMul(N((Lines - 1) / 8), StepAcross));
  Value *InLastLine = B.CreateAdd(B.CreateURem(N(Along - 1), Line), N(1));
  return B.CreateAdd(LastAtom,
                     B.CreateAdd(B.CreateMul(Line, N(7)), InLastLine));
}

/// An address that the descriptor of \p S was made of, if they are all in the
/// same variable.
Value *MatrixSites::findSource(const Site &S) {
  constexpr unsigned MaxValues = 256;
  const Origins &Where = Tracker.origins();
  SmallSetVector<Value *, 16> Seen;
  SmallVector<Value *, 2> Addresses;
  Seen.insert(S.A.Shape->Descriptor);
  for (unsigned N = 0; N != Seen.size(); ++N) {
    Value *V = Seen[N];
    if (N == MaxValues)
      return nullptr;
    if (Value *X = passedOn(V))
      Seen.insert(X);
    else if (isa<BinaryOperator, PHINode, SelectInst, BitCastInst,
                 InsertElementInst, ExtractElementInst>(V))
      Seen.insert_range(
          drop_begin(cast<User>(V)->operand_values(), isa<SelectInst>(V)));
    else if (Where.of(V).mayBeShared())
      Addresses.push_back(V);
  }
  if (!DT)
    DT.emplace(*S.A.I->getFunction());
  for (Value *V : Addresses)
    if (Origin O = Where.of(V);
        Addresses.size() == 1
            ? O.Flags
            : !O.isOneVariable() ||
                  O.Variables != Where.of(Addresses[0]).Variables)
      return nullptr;
  auto *It =
      find_if(Addresses, [&](Value *V) { return DT->dominates(V, S.A.I); });
  return It == Addresses.end() ? nullptr : *It;
}

void MatrixSites::describe(Site &S) {
  const Matrix &M = *S.A.Shape;
  const DataLayout &DL = S.A.I->getDataLayout();
  IRBuilder<InstSimplifyFolder> B(S.A.I->getContext(), InstSimplifyFolder(DL));
  B.SetInsertPoint(S.A.I);
  if (S.A.Address && Tracker.origins().namesVariable(S.A.Address)) {
    S.Source = S.A.Address;
    S.A.Alignment = Align(16);
  } else {
    S.Source = findSource(S);
    S.A.Address =
        B.CreateAnd(B.CreateShl(B.CreateTrunc(M.Descriptor, B.getInt32Ty()), 4),
                    AddressMask);
    S.A.Displacement = 0;
  }
  S.From = S.Source ? Tracker.origins().ofAddress(S.Source, S.A.Form, *S.A.I)
                    : Origin{{}, Origin::Unknown};
  S.A.Bytes = 16;

  KnownBits Known = S.Source ? Fields(DL).of(M.Descriptor)
                             : computeKnownBits(M.Descriptor, DL);
  if (!M.Rows || (Known.Zero.getZExtValue() & M.OtherModes) != M.OtherModes)
    return;
  S.A.Unknown = "";
  Value *Extent = extentOf(M, Known, B);
  if (auto *Fixed = dyn_cast<ConstantInt>(Extent)) {
    S.A.Bytes = Fixed->getZExtValue();
  } else {
    S.A.Bytes = 0;
    S.A.Count = Extent;
  }
}

/// Finds values and a constant that add up to the start in \p V.
static void flatten(Value *V, const DataLayout &DL,
                    SmallVectorImpl<Value *> &Values, int64_t &Constant,
                    unsigned Depth = 0) {
  auto Low = [&](Value *X) {
    return computeKnownBits(X, DL).zextOrTrunc(FieldBits);
  };
  KnownBits Bits = Low(V);
  Value *X, *Y;
  auto Descend = [&](Value *Operand) {
    flatten(Operand, DL, Values, Constant, Depth + 1);
  };
  if (Bits.isConstant())
    Constant += Bits.getConstant().getZExtValue();
  else if (Depth == MaxDepth || V->getType()->getIntegerBitWidth() < FieldBits)
    Values.push_back(V);
  else if (match(V, m_CombineOr(m_ZExt(m_Value(X)), m_Trunc(m_Value(X)))) ||
           (match(V, m_And(m_Value(X), m_Value(Y))) &&
            (Low(X).Zero | Low(Y).One).isAllOnes()))
    Descend(X);
  else if (match(V, m_AddLike(m_Value(X), m_Value(Y))) ||
           (match(V, m_Or(m_Value(X), m_Value(Y))) &&
            KnownBits::haveNoCommonBitsSet(Low(X), Low(Y))))
    Descend(X), Descend(Y);
  else
    Values.push_back(V);
}

void MatrixSites::place(Site &S) {
  IRBuilder<> B(S.A.I);
  if (!S.Source) {
    S.At = {B.getInt32(Provenance::NoVariable), B.getInt64(0)};
    return;
  }
  S.At = Tracker.of(S.Source, *S.A.I);
  // Descriptors that differ by a constant get offsets that do, and one test.
  SmallVector<Value *, 4> Values;
  int64_t Constant = 0;
  flatten(S.A.Shape->Descriptor, S.A.I->getDataLayout(), Values, Constant);
  sort(Values);
  auto &[Earlier, Its] = Offsets[{S.A.I->getParent(), S.Source, Values}];
  // No block has this last part of the 256 KB that a start can name.
  constexpr int64_t Unused = 24 * 1024;
  if (int64_t Step = SignExtend64<FieldBits>(Constant - Its) * 16;
      Earlier && std::abs(Step) <= Unused) {
    S.At.Offset = B.CreateAdd(Earlier, B.getInt64(Step));
    return;
  }
  Type *Word = B.getInt32Ty();
  Value *Start = B.CreateSub(S.Source->getType()->isPointerTy()
                                 ? B.CreatePtrToInt(S.Source, Word)
                                 : B.CreateTrunc(S.Source, Word),
                             B.CreateTrunc(S.At.Offset, Word));
  Value *Raised = B.CreateAnd(
      B.CreateAdd(B.CreateSub(S.A.Address, Start), B.getInt32(Unused)),
      AddressMask);
  S.At.Offset = Earlier =
      B.CreateSExt(B.CreateAdd(Raised, B.getInt32(-Unused)), B.getInt64Ty());
  Its = Constant;
}
