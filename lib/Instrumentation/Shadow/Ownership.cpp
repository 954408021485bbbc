//===- Ownership.cpp - Bytes that only one thread touches -----------------===//
//
// In `counts[key][threadIdx.x]` data chooses the row, but each thread stays in
// its own column. Such an address is
//
//   array + rows * Period + threadIdx.x * Width + less than Width
//
//===----------------------------------------------------------------------===//

#include "Ownership.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Operator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"
#include <numeric>

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace smemguard;

static constexpr unsigned MaxDepth = 8, MaxThreads = 1024, WarpSize = 32;

namespace {
/// An address as a sum.
struct Sum {
  explicit Sum(const DataAccess &A);

  /// Null if the address is not understood.
  Value *Array = nullptr;
  int64_t Fixed, PerThread = 0;
  /// A multiple of Step, and of blockDim.x too if ByBlock, up to Most.
  struct Term {
    uint64_t Step, Most;
    bool ByBlock;
  };
  SmallVector<Term> Terms;

private:
  void add(Value *V, int64_t Scale, unsigned Depth);
  void addMultiple(Value *V, int64_t Scale, bool IsBounded);

  const DataLayout &DL;
};
} // namespace

Sum::Sum(const DataAccess &A)
    : Fixed(A.Displacement), DL(A.I->getDataLayout()) {
  Value *Base = A.Address;
  if (!A.isSimple() || !Base->getType()->isPointerTy())
    return;
  while (auto *Step = dyn_cast<GEPOperator>(Base->stripPointerCasts())) {
    unsigned Bits = DL.getIndexTypeSizeInBits(Step->getType());
    SmallMapVector<Value *, APInt, 4> Scales;
    APInt Offset(Bits, 0);
    if (!Step->collectOffset(DL, Bits, Scales, Offset) ||
        !Offset.isSignedIntN(32))
      return;
    Fixed += Offset.getSExtValue();
    for (auto &[Index, Scale] : Scales)
      add(Index, Scale.getSExtValue(), 0);
    Base = Step->getPointerOperand();
  }
  Array = dyn_cast<GlobalVariable>(Base->stripPointerCasts());
}

void Sum::addMultiple(Value *V, int64_t Scale, bool IsBounded) {
  auto BlockWidth =
      m_ZExtOrSExtOrSelf(m_Intrinsic<Intrinsic::nvvm_read_ptx_sreg_ntid_x>());
  // Addresses have 32 bits, so a larger step is no step at all.
  uint64_t Step = AbsoluteValue(int32_t(Scale));
  if (match(V, m_CombineOr(BlockWidth, m_c_Mul(BlockWidth, m_Value()))))
    return Terms.push_back({Step, UINT32_MAX, true});
  KnownBits Known = computeKnownBits(V, DL);
  uint64_t Most = IsBounded && Scale > 0 && Known.isNonNegative()
                      ? Known.getMaxValue().getLimitedValue(UINT32_MAX)
                      : UINT32_MAX;
  Step <<= std::min(Known.countMinTrailingZeros(), 24u);
  Terms.push_back({Step, Most * AbsoluteValue(int32_t(Scale)), false});
}

/// The operation that gives \p V, or that each way into it has done for itself.
/// Null if there is none.
static BinaryOperator *operationOf(Value *V, unsigned Phis = 2) {
  auto *Phi = dyn_cast<PHINode>(V);
  if (!Phi || !Phis)
    return dyn_cast<BinaryOperator>(V);
  BinaryOperator *Common = nullptr;
  for (Value *Incoming : Phi->incoming_values()) {
    BinaryOperator *Own = operationOf(Incoming, Phis - 1);
    if (!Own || (Common && !Common->isIdenticalTo(Own)))
      return nullptr;
    Common = Own;
  }
  return Common;
}

void Sum::add(Value *V, int64_t Scale, unsigned Depth) {
  Value *Left = nullptr, *Right = nullptr;
  const APInt *C = nullptr;
  BinaryOperator *Next = nullptr;
  auto *Phi = dyn_cast<PHINode>(V);
  // A narrower sum may wrap where an address does not.
  if (Depth++ == MaxDepth || V->getType()->getScalarSizeInBits() < 32 ||
      !isInt<24>(Scale))
    return addMultiple(V, Scale, /*IsBounded=*/true);
  if (match(V, m_Intrinsic<Intrinsic::nvvm_read_ptx_sreg_tid_x>())) {
    PerThread += Scale;
  } else if (match(V, m_APInt(C)) && C->isSignedIntN(24)) {
    Fixed += Scale * C->getSExtValue();
  } else if (match(V, m_ZExtOrSExt(m_Value(Left)))) {
    add(Left, Scale, Depth);
  } else if (match(V, m_AddLike(m_Value(Left), m_Value(Right)))) {
    add(Left, Scale, Depth), add(Right, Scale, Depth);
  } else if (match(V, m_Mul(m_Value(Left), m_APInt(C))) && C->isIntN(24)) {
    add(Left, Scale * C->getSExtValue(), Depth);
  } else if (match(V, m_Shl(m_Value(Left), m_APInt(C))) && C->ult(24)) {
    add(Left, Scale * (1 << C->getZExtValue()), Depth);
  } else if (Value *Same = Phi ? operationOf(Phi) : nullptr) {
    add(Same, Scale, Depth);
  } else if (Phi && matchSimpleRecurrence(Phi, Next, Left, Right) &&
             Next->getOpcode() == Instruction::Add) {
    add(Left, Scale, Depth);
    if (match(Right, m_APInt(C)) && C->isIntN(24))
      Terms.push_back({AbsoluteValue(Scale * C->getSExtValue()), UINT32_MAX});
    else
      addMultiple(Right, Scale, /*IsBounded=*/false);
  } else {
    addMultiple(V, Scale, /*IsBounded=*/true);
  }
}

unsigned smemguard::mostThreadsApart(ArrayRef<const DataAccess *> Accesses) {
  SmallVector<Sum, 4> Sums;
  int64_t Origin = INT64_MAX;
  for (const DataAccess *A : Accesses)
    Origin = std::min(Origin, Sums.emplace_back(*A).Fixed);
  int64_t Width = Sums.front().PerThread;
  uint64_t Period = 0;
  bool ByBlock = false;
  for (auto [A, S] : zip(Accesses, Sums)) {
    if (!S.Array || S.Array != Sums.front().Array || Width <= 0 ||
        S.PerThread != Width)
      return 0;
    uint64_t Offset = S.Fixed - Origin, End = Offset % Width + A->Bytes;
    Period = std::gcd(Period, Offset - Offset % Width);
    for (Sum::Term T : S.Terms)
      if (T.Most < uint64_t(Width))
        End += T.Most;
      else if (T.ByBlock && T.Step % Width == 0)
        ByBlock = true;
      else
        Period = std::gcd(Period, T.Step);
    if (End > uint64_t(Width))
      return 0;
  }
  if (!Period)
    return MaxThreads;
  uint64_t Threads = std::min<uint64_t>(Period / Width, MaxThreads);
  return ByBlock || Threads < WarpSize ? 0 : Threads;
}
