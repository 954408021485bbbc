//===- ShadowCode.cpp - Emits calls of the shadow runtime -----------------===//

#include "ShadowCode.h"
#include "Instrumentation/Common/PointerBounds.h"
#include "Instrumentation/Common/TensorMaps.h"
#include "smemguard/IR/Names.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace smemguard;

uint32_t KernelShadow::site(const SourceChain &Where, StringRef Name,
                            AccessKind Kind, uint64_t Bytes) {
  auto Add = [&](const FaultSite &Site) {
    Groups.push_back(Reporter.describe(Site, Kernel).At);
  };
  if (Groups.empty())
    Add({{{{locate(Kernel).File}, sourceName(Kernel)}}, Kind, "access"});
  std::string Key = (Name + Twine(unsigned(Kind)) + " " + Twine(Bytes)).str();
  for (const SourceFrame &Frame : Where)
    Key += "\n" + Frame.Loc.str();
  auto [It, IsNew] = Numbers.try_emplace(Key, 0);
  if (IsNew && Groups.size() <= shadow::MaxSites) {
    It->second = Groups.size();
    Add({Where, Kind, Name, 0, Bytes});
  }
  return It->second;
}

Constant *KernelShadow::unit() {
  Module &M = *Kernel.getParent();
  auto Define = [&](Constant *Contents, StringRef Name) {
    return new GlobalVariable(M, Contents->getType(), /*isConstant=*/true,
                              GlobalValue::InternalLinkage, Contents,
                              Name + "_" + Kernel.getName());
  };
  return Define(ConstantStruct::getAnon(
                    {Reporter.tables(),
                     Define(ConstantDataArray::get(M.getContext(), Groups),
                            names::ShadowSites)}),
                names::ShadowUnit);
}

CallInst *ShadowCode::call(StringRef Name, Type *Result,
                           ArrayRef<Value *> Arguments) {
  SmallVector<Type *> Types(map_range(Arguments, std::mem_fn(&Value::getType)));
  bool IsInline = Name.consume_front("inline_");
  return CreateCall(
      K.Kernel.getParent()->getOrInsertFunction(
          ((IsInline ? names::ShadowInline : names::ShadowEntry) + Name).str(),
          FunctionType::get(Result, Types, /*isVarArg=*/false)),
      Arguments);
}

// Part by part, so that each can become a value of its own.
Value *ShadowCode::clock() {
  Value *Clock = PoisonValue::get(clockType());
  for (unsigned Part = 0; Part != 4; ++Part)
    Clock = CreateInsertElement(
        Clock,
        CreateLoad(getInt32Ty(),
                   CreateConstGEP1_32(getInt32Ty(), S.Clock, Part)),
        Part);
  return Clock;
}

void ShadowCode::setClock(Value *Clock) {
  for (unsigned Part = 0; Part != 4; ++Part)
    CreateStore(CreateExtractElement(Clock, Part),
                CreateConstGEP1_32(getInt32Ty(), S.Clock, Part));
}

void ShadowCode::advance(StringRef Name, ArrayRef<Value *> Arguments) {
  SmallVector<Value *> All{S.Block, clock()};
  append_range(All, Arguments);
  CallInst *Call = call(Name, clockType(), All);
  Call->setConvergent();
  setClock(Call);
}

Value *ShadowCode::describe(const DataAccess &A, bool HasValue) {
  return getInt32(K.site(A) | (A.writes() ? shadow::Writes : 0) |
                  (A.Atomic ? shadow::IsAtomic : 0) |
                  (A.Collective ? shadow::IsCollective : 0) |
                  (HasValue ? shadow::HasValue : 0) |
                  uint32_t(A.By) << shadow::AgentShift);
}

Value *ShadowCode::stored(const DataAccess &A) {
  return CreateFreeze(CreateBitOrPointerCast(
      cast<StoreInst>(A.I)->getValueOperand(), getIntNTy(8 * A.Bytes)));
}

Value *ShadowCode::bitsOf(Value *Integer, unsigned First, unsigned Bits) {
  if (!Integer || First >= Integer->getType()->getIntegerBitWidth())
    return getIntN(Bits, 0);
  return CreateZExtOrTrunc(First ? CreateLShr(Integer, First) : Integer,
                           getIntNTy(Bits));
}

Value *ShadowCode::integer(const SyncOperand &Operand) {
  return Operand.Base ? windowAddress(*this, Operand.Base,
                                      Operand.Form == AddressForm::Generic,
                                      Operand.Offset)
                      : getInt32(uint32_t(Operand.Offset));
}

/// Moves the constants of \p Address to its offset. Many accesses then share
/// one base, which is all that has to be kept for their checks.
static SyncOperand splitConstant(SyncOperand Address, const DataLayout &DL) {
  using namespace PatternMatch;
  const APInt *Step = nullptr;
  for (Value *Rest = nullptr;
       match(Address.Base, m_AddLike(m_Value(Rest), m_APInt(Step)));
       Address.Base = Rest)
    Address.Offset += Step->getSExtValue();
  for (GEPOperator *GEP; (GEP = dyn_cast<GEPOperator>(Address.Base));) {
    APInt Offset(DL.getIndexTypeSizeInBits(GEP->getType()), 0);
    if (!GEP->accumulateConstantOffset(DL, Offset))
      break;
    Address.Offset += Offset.getSExtValue();
    Address.Base = GEP->getPointerOperand();
  }
  return Address;
}

Value *ShadowCode::address(const SyncOperand &Address) {
  Value *V = integer(splitConstant(Address, K.Kernel.getDataLayout()));
  if (!K.InCluster)
    return V;
  Value *Rank = nullptr;
  if (Address.Rank)
    Rank = CreateShl(integer({Address.Rank}), abi::WindowBits);
  else if (Address.Form == AddressForm::Shared)
    Rank = CreateAnd(S.Low, ~abi::WindowMask);
  return Rank ? CreateOr(CreateAnd(V, abi::WindowMask), Rank) : V;
}

Value *ShadowCode::granule(const DataAccess &A) {
  SyncOperand Address =
      splitConstant({A.Address, A.Displacement, A.Form}, A.I->getDataLayout());
  // Whole granules are added afterwards, unless they are out of all measure.
  int64_t Granules =
      isInt<20>(Address.Offset) ? Address.Offset >> K.shift() : 0;
  Address.Offset -= Granules * (1 << K.shift());
  constexpr unsigned RankBits = 32 - abi::WindowBits;
  Value *Base =
      CreateAShr(CreateShl(integer(Address), RankBits), RankBits + K.shift());
  return CreateAdd(CreateSExt(Base, getInt64Ty()), getInt64(Granules));
}

Value *ShadowCode::allOf(ArrayRef<Guard> Guards) {
  Value *All = getTrue();
  for (const Guard &G : Guards)
    All = CreateAnd(
        CreateICmp(CmpInst::Predicate(G.Predicate), G.Operand, G.Against), All);
  return All;
}

static Value *span(ShadowCode &B, const DataAccess &A) {
  if (A.TensorMap)
    return emitBoxBytes(B, A);
  Value *Bytes = B.getInt32(std::min<uint64_t>(A.Bytes, INT32_MAX));
  return A.Count ? B.CreateAdd(
                       B.CreateMul(B.CreateZExtOrTrunc(A.Count, B.getInt32Ty()),
                                   B.getInt32(A.Scale)),
                       Bytes)
                 : Bytes;
}

Value *ShadowCode::isUnknown(const DataAccess &A) {
  return A.TensorMap ? CreateIsNull(emitBoxBytes(*this, A))
                     : getInt1(!A.Unknown.empty());
}

Value *ShadowCode::stride(const DataAccess &A) {
  return CreateUDiv(CreateSub(span(*this, A), getInt32(A.PieceBytes)),
                    getInt32(A.Pieces - 1));
}

Value *ShadowCode::bytes(const DataAccess &A) {
  Value *Runs = allOf(A.Guards);
  if (A.Lanes != 32)
    Runs = CreateAnd(
        CreateICmpULT(CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_laneid, {}),
                      getInt32(A.Lanes)),
        Runs);
  if (A.Form == AddressForm::Generic && !A.Note->IsInside) {
    Value *Pointer = genericPointer(*this, A.Address);
    Runs = CreateAnd(
        CreateIntrinsic(K.InCluster ? Intrinsic::nvvm_isspacep_shared_cluster
                                    : Intrinsic::nvvm_isspacep_shared,
                        Pointer),
        Runs);
  }
  return CreateSelect(Runs,
                      A.Pieces > 1 ? getInt32(A.PieceBytes) : span(*this, A),
                      getInt32(0));
}

Instruction *ShadowCode::enterIf(Value *Condition, bool IsRare) {
  Instruction *Next = &*GetInsertPoint();
  if (Condition == getTrue())
    return Next;
  DebugLoc Loc = getCurrentDebugLocation();
  SetInsertPoint(SplitBlockAndInsertIfThen(
      Condition, Next, /*Unreachable=*/false,
      IsRare ? MDBuilder(getContext()).createUnlikelyBranchWeights()
             : nullptr));
  SetCurrentDebugLocation(Loc);
  return Next;
}
