//===- GroupTest.cpp - The test of one group ------------------------------===//
//
// For `tile[i - 1] + tile[i + 1]` in 66 floats:
//
//   %from.first = sub i32 %i, 1
//   %outside = icmp uge i32 %from.first, 64
//   br i1 %outside, label %report, label %both.loads
//
// Everything that only the report needs is computed in its cold block.
//
//===----------------------------------------------------------------------===//

#include "GroupTest.h"
#include "Indexed.h"
#include "smemguard/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace smemguard;

/// For both and either, null stands for the value that changes nothing.
Value *GroupTest::both(Value *L, Value *R) {
  return L && R ? B.CreateLogicalAnd(L, R) : L ? L : R;
}

Value *GroupTest::either(Value *L, Value *R) {
  return L && R ? B.CreateOr(L, R) : L ? L : R;
}

Value *GroupTest::happens() {
  Value *Result = nullptr;
  for (const Guard &Test : S.A.Guards)
    Result = both(Result, B.CreateICmp(CmpInst::Predicate(Test.Predicate),
                                       Test.Operand, Test.Against));
  if (S.A.Lanes < 32)
    Result =
        both(Result,
             B.CreateICmpULT(readRegister(Intrinsic::nvvm_read_ptx_sreg_laneid),
                             B.getInt32(S.A.Lanes)));
  return S.Bytes ? both(Result, B.CreateIsNotNull(S.Bytes)) : Result;
}

/// The bytes that the group touches, counted from its first site.
std::pair<int64_t, int64_t> GroupTest::span() const {
  int64_t Low = 0, High = 0;
  for (const BoundsSite &Member : G) {
    Low = std::min(Low, Member.Distance - S.Distance);
    High =
        std::max<int64_t>(High, Member.Distance - S.Distance + Member.width());
  }
  return {Low, High};
}

/// i32: a boundary, which may be anywhere, as a place in the variable.
Value *GroupTest::clamped(Value *Offset) {
  return B.CreateTrunc(
      B.CreateBinaryIntrinsic(
          Intrinsic::smin,
          B.CreateBinaryIntrinsic(Intrinsic::smax, Offset, B.getInt64(0)),
          B.CreateZExt(size(), B.getInt64Ty())),
      B.getInt32Ty());
}

/// A part that ends at its start, or below, sets no limit.
Value *GroupTest::hasExtent() {
  return S.Part.End ? B.CreateICmpSLT(S.Part.Start, S.Part.End) : B.getTrue();
}

/// One comparison serves for the ends of both the part and the variable.
Value *GroupTest::limit() {
  return InPart && S.Part.End
             ? B.CreateSelect(hasExtent(), clamped(S.Part.End), size())
             : size();
}

/// It matters only for an offset that is in the variable, and so is narrow.
Value *GroupTest::isBelowPart() {
  Value *Floor =
      B.CreateSelect(hasExtent(), clamped(S.Part.Start), B.getInt32(0));
  return B.CreateICmpSLT(B.CreateTrunc(offset(), B.getInt32Ty()),
                         B.CreateSub(Floor, B.getInt32(span().first)));
}

Value *GroupTest::clusterSize() {
  return readRegister(Intrinsic::nvvm_read_ptx_sreg_cluster_nctarank);
}

Value *GroupTest::isOutside(Value *Offset, Value *Limit, uint64_t Reach) {
  Type *Wide = B.getInt64Ty();
  auto [Low, High] = span();
  if (S.Bytes) {
    Value *Bytes = S.Bytes;
    if (G.size() > 1) {
      Offset = B.CreateAdd(Offset, B.getInt64(Low));
      Bytes = B.CreateAdd(Bytes, B.getInt64(High - Low - S.width()));
    }
    Limit = B.CreateZExt(Limit, Wide);
    return B.CreateOr(B.CreateICmpUGT(Offset, Limit),
                      B.CreateICmpUGT(Bytes, B.CreateSub(Limit, Offset)));
  }
  if (ByOffset)
    return B.CreateOr(
        B.CreateICmpSLT(Offset, B.getInt64(-Low)),
        B.CreateICmpSGT(
            Offset, B.CreateSub(B.CreateZExt(Limit, Wide), B.getInt64(High))));

  // Testing the index rather than the offset needs no wide arithmetic, and sees
  // an index so large that the offset wraps.
  Indexed X = Indexed::of(Offset, Reach, B);
  int64_t First = divideCeilSigned(-Low - X.Constant, X.Scale);
  if (X.Unsigned)
    First = std::max<int64_t>(First, 0);
  int64_t Needed = First * X.Scale + X.Constant + High;
  if (!isInt<31>(Needed))
    return B.getTrue();
  Value *Choices = B.CreateBinaryIntrinsic(
      Intrinsic::usub_sat, B.CreateAdd(Limit, B.getInt32(X.Scale)),
      B.getInt32(Needed));
  if (X.Scale != 1)
    Choices = B.CreateUDiv(Choices, B.getInt32(X.Scale));

  Type *Ty = X.isWide() ? Wide : B.getInt32Ty();
  Value *Index = B.CreateIntCast(X.Index, Ty, !X.Unsigned);
  if (First)
    Index = B.CreateSub(Index, ConstantInt::getSigned(Ty, First));
  return B.CreateICmpUGE(Index, B.CreateZExt(Choices, Ty));
}

Value *GroupTest::isMisaligned(bool InVariable) {
  if (S.Period)
    return B.CreateIsNotNull(
        B.CreateAnd(sharedAddress(), B.CreateSub(S.Period, B.getInt32(1))));
  const BoundsSite *Widest = nullptr;
  auto IsOpen = [](const BoundsSite &Member) {
    return Member.Alignment != Verdict::Proved && Member.A.Alignment > 1;
  };
  for (const BoundsSite &Member : make_filter_range(G, IsOpen))
    if (!Widest || Member.A.Alignment > Widest->A.Alignment)
      Widest = &Member;
  if (!Widest)
    return nullptr;
  for (const BoundsSite &Member : make_filter_range(G, IsOpen))
    if (!isAligned(Member.A.Alignment, Member.Distance - Widest->Distance))
      return B.getTrue();

  // An array may lie at a better address than it asks for, so unless it asks
  // for enough it is the address that counts.
  Align Wanted = Widest->A.Alignment;
  Value *Bits =
      InVariable && all_of(S.From.Variables,
                           [&](unsigned Id) {
                             return startAlignment(Vars[Id]) >= Wanted;
                           })
          ? B.CreateTrunc(S.At.Offset, B.getInt32Ty())
          : sharedAddress();
  uint32_t Mask = Wanted.value() - 1;
  return B.CreateICmpNE(B.CreateAnd(Bits, Mask),
                        B.getInt32((S.Distance - Widest->Distance) & Mask));
}

Value *GroupTest::fails() {
  assert((G.size() == 1 || S.Family) &&
         "only sites of one family can share a test");
  assert((!S.From.Variables.empty() || S.mayBeUnknown()) &&
         "a site is not in shared memory");
  if (S.IsRank)
    return both(happens(), B.CreateICmpUGE(S.Rank, clusterSize()));
  Value *InVariable = nullptr, *InBlock = nullptr;
  if (!S.From.Variables.empty()) {
    InVariable = isMisaligned(/*InVariable=*/true);
    if (any_of(G, [](const BoundsSite &M) {
          return M.Range != Verdict::Proved;
        })) {
      InVariable = either(
          isOutside(ByOffset ? saturatedOffset() : offset(), limit(), S.Reach),
          InVariable);
      if (InPart && S.Part.HasFloor)
        InVariable = either(InVariable, isBelowPart());
    }
    if (!InVariable)
      InVariable = B.getFalse();
  }
  if (S.mayBeUnknown() && S.IsSubscript) {
    InBlock = both(isShared(), isOutside(S.At.Offset, size(), S.Reach));
  } else if (S.mayBeUnknown()) {
    auto [Offset, Size] = blockPosition();
    InBlock = both(isShared(), either(isOutside(Offset, Size, abi::WindowMask),
                                      isMisaligned(/*InVariable=*/false)));
  }
  Value *Result = InVariable ? InVariable : InBlock;
  if (InVariable && S.From.Flags)
    Result = B.CreateSelect(B.CreateIsNotNeg(S.At.Id), InVariable,
                            InBlock ? InBlock : B.getFalse());
  return both(happens(), Result);
}

Value *GroupTest::failsAgain() {
  SaveAndRestore Respelt(ByOffset, true);
  return fails();
}

/// An offset that wrapped would look innocent to the runtime.
static Value *saturated(Indexed X, IRBuilderBase &B) {
  if (int64_t Most = (int64_t(1) << 62) / X.Scale; X.isWide() && X.Scale != 1)
    X.Index = B.CreateBinaryIntrinsic(
        Intrinsic::smax,
        B.CreateBinaryIntrinsic(Intrinsic::smin, X.Index, B.getInt64(Most)),
        B.getInt64(-Most));
  return X.offset(B);
}

Value *GroupTest::saturatedOffset() {
  return saturated(Indexed::of(offset(), S.Reach, B), B);
}

/// The offset, worked out anew from its index. Were the two paths to share that
/// arithmetic, the one that passes would do it, and keep it in registers.
Value *GroupTest::offsetForReport() {
  Indexed X = Indexed::of(offset(), S.Reach, B);
  if (Type *Ty = X.Index->getType();
      !isa<Constant>(X.Index) && Ty->isIntegerTy(32))
    X.Index = emitPTX(B, "", "=r,0", X.Index, Ty);
  return saturated(X, B);
}
