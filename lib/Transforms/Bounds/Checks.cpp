//===- Checks.cpp - The tests that go before accesses ---------------------===//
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

#include "Checks.h"
#include "Markers.h"
#include "smemguard/Support/Target.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace smemguard;

static MDNode *unlikely(const Value &V) {
  return MDBuilder(V.getContext()).createUnlikelyBranchWeights();
}

Instruction *smemguard::skipIf(Value *Fails, Instruction &I) {
  Instruction *Instead, *Run;
  SplitBlockAndInsertIfThenElse(Fails, I.getIterator(), &Instead, &Run,
                                unlikely(I));
  BasicBlock *Join = I.getParent();
  I.moveBefore(Run->getIterator());
  if (!I.use_empty()) {
    PHINode *Result = PHINode::Create(I.getType(), 2, "", Join->begin());
    I.replaceAllUsesWith(Result);
    Result->addIncoming(&I, Run->getParent());
    Result->addIncoming(Constant::getNullValue(I.getType()),
                        Instead->getParent());
  }
  return Instead;
}

namespace {

/// An offset as Scale * Index + Constant, with Index in its own narrow type.
struct Indexed {
  Value *Index;
  bool Unsigned = false;
  int64_t Scale = 1, Constant = 0;

  explicit Indexed(Value *Offset);
};

class Emitter {
public:
  Emitter(const Group &G, const SharedVariables &Vars, FaultReporter &Reporter,
          bool Recover)
      : G(G), S(G.front()), Vars(Vars), Reporter(Reporter),
        Recover(Recover && !S.A.Synchronising), B(S.A.I) {}
  /// Returns where the report goes.
  Instruction *emitTest();
  void reportAt(Instruction *Before);

private:
  Value *both(Value *L, Value *R);
  Value *either(Value *L, Value *R);
  Value *readRegister(Intrinsic::ID Id) { return B.CreateIntrinsic(Id, {}); }
  Value *genericAddress();
  Value *sharedAddress();
  Value *isShared();
  Value *happens();
  Value *variableSize();
  std::pair<Value *, Value *> blockPosition();
  Value *isOutside(Value *Offset, Value *Limit, bool Narrow);
  Value *isMisaligned(bool InVariable);
  Value *fails();
  void report(Fault::Kind Kind);

  const Group &G;
  const Site &S;
  const SharedVariables &Vars;
  FaultReporter &Reporter;
  bool Recover;
  IRBuilder<> B;
};

} // namespace

Indexed::Indexed(Value *Offset) : Index(Offset) {
  constexpr unsigned Bits = 24;
  Indexed Wide = *this;
  bool OwnArithmetic = true;
  const APInt *C;
  for (Value *X;;) {
    if (match(Index, m_c_Add(m_Value(X), m_APInt(C))) && C->isSignedIntN(Bits))
      Constant += Scale * C->getSExtValue();
    else if (match(Index, m_Mul(m_Value(X), m_APInt(C))) && C->isIntN(Bits) &&
             !C->isZero())
      Scale *= C->getSExtValue();
    else if (match(Index, m_Shl(m_Value(X), m_APInt(C))) && C->ult(Bits))
      Scale <<= C->getZExtValue();
    else
      break;
    if (!isIntN(Bits, Scale) || !isIntN(Bits, Constant)) {
      *this = Wide;
      return;
    }
    auto *Step = dyn_cast<Instruction>(std::exchange(Index, X));
    OwnArithmetic &= Step && Step->hasMetadata(LLVMContext::MD_nosanitize);
    if (OwnArithmetic)
      Wide = *this;
  }
  // The program's own 64-bit arithmetic may wrap on purpose.
  Value *X;
  if (!match(Index, m_ZExtOrSExt(m_Value(X))) ||
      X->getType()->getIntegerBitWidth() > 32) {
    *this = Wide;
    return;
  }
  Unsigned = isa<ZExtInst>(Index);
  Index = X;
}

/// For both and either, null stands for the value that changes nothing.
Value *Emitter::both(Value *L, Value *R) {
  return L && R ? B.CreateLogicalAnd(L, R) : L ? L : R;
}

Value *Emitter::either(Value *L, Value *R) {
  return L && R ? B.CreateOr(L, R) : L ? L : R;
}

Value *Emitter::genericAddress() {
  Value *Address = S.A.Address;
  return Address->getType()->isPointerTy()
             ? B.CreateAddrSpaceCast(Address, B.getPtrTy())
             : B.CreateIntToPtr(Address, B.getPtrTy());
}

Value *Emitter::sharedAddress() {
  Value *Address = S.A.Address;
  if (S.A.Form == AddressForm::Generic)
    Address = B.CreateAddrSpaceCast(genericAddress(),
                                    B.getPtrTy(NVPTXAS::ADDRESS_SPACE_SHARED));
  Address = Address->getType()->isPointerTy()
                ? B.CreatePtrToInt(Address, B.getInt32Ty())
                : B.CreateZExtOrTrunc(Address, B.getInt32Ty());
  return S.A.Displacement ? B.CreateAdd(Address, B.getInt32(S.A.Displacement))
                          : Address;
}

Value *Emitter::isShared() {
  if (S.A.Form != AddressForm::Generic)
    return nullptr;
  return B.CreateIntrinsic(Intrinsic::nvvm_isspacep_shared, genericAddress());
}

Value *Emitter::happens() {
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

Value *Emitter::variableSize() {
  if (S.Elements)
    return B.getInt32(S.Elements);
  Value *Result = nullptr;
  for (unsigned Id : S.From.Variables) {
    const SharedVariable &Var = Vars[Id];
    Value *Size = B.getInt32(std::min<uint64_t>(Var.Size, 1U << 30));
    if (Var.K == SharedVariable::Dynamic) {
      Size = readRegister(Intrinsic::nvvm_read_ptx_sreg_dynamic_smem_size);
      if (Var.Offset)
        Size = B.CreateBinaryIntrinsic(Intrinsic::usub_sat, Size,
                                       B.getInt32(Var.Offset));
    }
    Result = Result && Result != Size
                 ? B.CreateSelect(B.CreateICmpEQ(S.At.Id, B.getInt32(Id)), Size,
                                  Result)
                 : Size;
  }
  return Result;
}

/// The offset of the access in all that the block owns, and the size of that.
/// No symbol is named: that would change the layout of kernels that share this
/// function.
std::pair<Value *, Value *> Emitter::blockPosition() {
  unsigned Version = architectureOf(*S.A.I->getFunction()).Version;
  Value *Address = sharedAddress();
  // From sm_90 the top byte is the block's rank in its cluster.
  if (!Version || Version >= 90)
    Address = B.CreateAnd(Address, 0xFFFFFF);
  // From sm_80 the system reserves a kilobyte, which is not in the total.
  Value *Size = readRegister(Intrinsic::nvvm_read_ptx_sreg_total_smem_size);
  if (!Version || Version >= 80)
    Size = B.CreateAdd(Size, B.getInt32(1024));
  return {B.CreateSExt(Address, B.getInt64Ty()), Size};
}

Value *Emitter::isOutside(Value *Offset, Value *Limit, bool Narrow) {
  Type *Wide = B.getInt64Ty();
  if (S.Bytes) {
    Limit = B.CreateZExt(Limit, Wide);
    return B.CreateOr(B.CreateICmpUGT(Offset, Limit),
                      B.CreateICmpUGT(S.Bytes, B.CreateSub(Limit, Offset)));
  }
  int64_t Low = 0, High = 0;
  for (const Site &Member : G) {
    Low = std::min(Low, Member.Distance - S.Distance);
    High =
        std::max<int64_t>(High, Member.Distance - S.Distance + Member.width());
  }

  // Testing the index rather than the offset needs no wide arithmetic, and sees
  // an index so large that the offset wraps.
  Indexed X(Offset);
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

  Type *Ty =
      Narrow || !X.Index->getType()->isIntegerTy(64) ? B.getInt32Ty() : Wide;
  Value *Index = B.CreateIntCast(X.Index, Ty, !X.Unsigned);
  if (First)
    Index = B.CreateSub(Index, ConstantInt::getSigned(Ty, First));
  return B.CreateICmpUGE(Index, B.CreateZExt(Choices, Ty));
}

Value *Emitter::isMisaligned(bool InVariable) {
  const Site *Widest = nullptr;
  auto IsOpen = [](const Site &Member) {
    return Member.Alignment != Verdict::Proved && Member.A.Alignment > 1;
  };
  for (const Site &Member : make_filter_range(G, IsOpen))
    if (!Widest || Member.A.Alignment > Widest->A.Alignment)
      Widest = &Member;
  if (!Widest)
    return nullptr;
  for (const Site &Member : make_filter_range(G, IsOpen))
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

Value *Emitter::fails() {
  Value *InVariable = nullptr, *InBlock = nullptr;
  if (!S.From.Variables.empty()) {
    InVariable = isMisaligned(/*InVariable=*/true);
    if (any_of(G, [](const Site &M) { return M.Range != Verdict::Proved; }))
      InVariable =
          either(isOutside(S.At.Offset, variableSize(), S.Narrow), InVariable);
    if (!InVariable)
      InVariable = B.getFalse();
  }
  if (S.mayBeLost() && S.Elements) {
    InBlock =
        both(isShared(), isOutside(S.At.Offset, variableSize(), S.Narrow));
  } else if (S.mayBeLost()) {
    auto [Offset, Size] = blockPosition();
    InBlock = both(isShared(), either(isOutside(Offset, Size, /*Narrow=*/true),
                                      isMisaligned(/*InVariable=*/false)));
  }
  Value *Result = InVariable ? InVariable : InBlock;
  if (InVariable && S.From.Flags)
    Result = B.CreateSelect(B.CreateIsNotNeg(S.At.Id), InVariable,
                            InBlock ? InBlock : B.getFalse());
  return both(happens(), Result);
}

void Emitter::report(Fault::Kind Kind) {
  SmallVector<FaultSite> Sites;
  for (const Site &Member : G)
    Sites.push_back({Member.Where, Member.A.Kind, Member.A.Name,
                     Member.Distance - S.Distance,
                     Member.Bytes ? 0 : Member.A.Bytes, Member.A.Alignment});
  Fault F{Kind, Sites};
  F.Recover = Recover;
  F.Bytes = S.Bytes;
  if (Kind != Fault::Subobject)
    F.Address = sharedAddress();
  if (Kind == Fault::Block) {
    std::tie(F.Offset, F.Limit) = blockPosition();
    return Reporter.emit(B, F);
  }
  F.Variable = S.At.Id;
  F.Limit = variableSize();
  F.Offset = S.At.Offset;
  // An offset that wrapped would look innocent to the runtime.
  if (Indexed X(F.Offset);
      X.Scale != 1 && !S.Narrow && X.Index->getType()->isIntegerTy(64)) {
    int64_t Most = (int64_t(1) << 62) / X.Scale;
    Value *Index = B.CreateBinaryIntrinsic(
        Intrinsic::smax,
        B.CreateBinaryIntrinsic(Intrinsic::smin, X.Index, B.getInt64(Most)),
        B.getInt64(-Most));
    F.Offset = B.CreateAdd(B.CreateMul(Index, B.getInt64(X.Scale)),
                           B.getInt64(X.Constant));
  }
  Reporter.emit(B, F);
}

void Emitter::reportAt(Instruction *Before) {
  auto Report = [&](Instruction *At, Fault::Kind Kind) {
    B.SetInsertPoint(At);
    B.SetCurrentDebugLocation(S.A.I->getDebugLoc());
    report(Kind);
  };
  if (S.Elements)
    return Report(Before, Fault::Subobject);
  if (S.From.Variables.empty())
    return Report(Before, Fault::Block);
  if (!S.mayBeLost())
    return Report(Before, Fault::Bounds);
  B.SetInsertPoint(Before);
  Instruction *Known, *Lost;
  SplitBlockAndInsertIfThenElse(B.CreateIsNotNeg(S.At.Id),
                                Before->getIterator(), &Known, &Lost);
  Report(Known, Fault::Bounds);
  Report(Lost, Fault::Block);
}

Instruction *Emitter::emitTest() {
  Instruction &I = *S.A.I;
  Value *Fails = fails();
  if (S.Elements)
    I.replaceAllUsesWith(B.CreateNot(Fails));
  if (!Recover || S.Elements)
    return SplitBlockAndInsertIfThen(Fails, I.getIterator(), !Recover,
                                     unlikely(I));
  if (S.A.Collective) {
    // The warp runs the instruction together or not at all.
    Value *Any = B.CreateIntrinsic(Intrinsic::nvvm_vote_any_sync,
                                   {B.getInt32(~0U), Fails});
    Instruction *Instead = skipIf(Any, I);
    return SplitBlockAndInsertIfThen(Fails, Instead->getIterator(),
                                     /*Unreachable=*/false);
  }
  Instruction *Instead = skipIf(Fails, I);
  if (auto *Copy = dyn_cast<MemTransferInst>(&I);
      Copy && S.A.Kind == AccessKind::Read)
    IRBuilder<>(Instead).CreateMemSet(Copy->getRawDest(), B.getInt8(0),
                                      Copy->getLength(), Copy->getDestAlign());
  return Instead;
}

void smemguard::emitChecks(ArrayRef<Group> Groups, const SharedVariables &Vars,
                           FaultReporter &Reporter, bool Recover) {
  // Last first: a skipped load is then replaced only after every test that uses
  // it, and the test of a copy's write encloses that of its read, whose failure
  // writes zeros.
  if (Recover) {
    for (const Group &G : reverse(Groups)) {
      Emitter E(G, Vars, Reporter, Recover);
      E.reportAt(E.emitTest());
    }
    return;
  }
  // Last first here too, so that splitting moves each instruction only once.
  // But the reporter ranks sites by the order that it hears of them.
  std::vector<Instruction *> Cold(Groups.size());
  for (size_t I : reverse(seq(Groups.size())))
    Cold[I] = Emitter(Groups[I], Vars, Reporter, Recover).emitTest();
  for (auto [G, Before] : zip(Groups, Cold))
    Emitter(G, Vars, Reporter, Recover).reportAt(Before);
}
