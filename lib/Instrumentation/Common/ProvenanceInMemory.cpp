//===- ProvenanceInMemory.cpp - Provenance in stack objects ---------------===//
//
// A stack object that holds a shared address is made three times as large. The
// Id and the Offset of the address lie at fixed distances from it:
//
//   store ptr %p, ptr %member        store %id + 1, ptr %member + stride
//                                    store %offset, ptr %member + 2 * stride
//
// Objects that one pointer may point into share a stride. So a function that is
// handed such a pointer needs nothing more, however deep the objects nest.
//
//===----------------------------------------------------------------------===//

#include "Provenance.h"
#include "smemguard/Support/Target.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

/// The object itself, its Ids and its Offsets.
static constexpr unsigned Parts = 3;

static Type *widenedType(LLVMContext &Ctx, uint64_t Stride) {
  return ArrayType::get(Type::getInt8Ty(Ctx), Parts * Stride);
}

static AllocaInst *newSlot(Function &F, Type *Ty, Align Alignment) {
  return new AllocaInst(Ty, F.getDataLayout().getAllocaAddrSpace(), nullptr,
                        Alignment, "", F.getEntryBlock().begin());
}

/// 0 unless \p Pointer may point into widened objects.
uint64_t ProvenanceBuilder::strideOf(Value *Pointer) const {
  return Strides.lookup(Where.objects().classOf(Where.of(Pointer)));
}

Value *ProvenanceBuilder::isOnStack(Value *Pointer) {
  if (Where.objects().isPrivate(Where.of(Pointer)))
    return B.getTrue();
  return B.CreateIntrinsic(Intrinsic::nvvm_isspacep_local, Pointer);
}

static Value *choose(IRBuilderBase &B, Value *Test, Value *Yes, Value *No) {
  return isa<Constant>(Test) ? Yes : B.CreateSelect(Test, Yes, No);
}

/// Where a \p Ty at \p Pointer has its Id (1) or its Offset (2). For a pointer
/// that turns out not to be to the stack, that is a slot of no meaning.
Value *ProvenanceBuilder::partAt(Value *Pointer, unsigned Part, Type *Ty) {
  Value *At = B.CreatePtrAdd(Pointer, B.getInt64(Part * strideOf(Pointer)));
  Value *OnStack = isOnStack(Pointer);
  if (isa<Constant>(OnStack))
    return At;
  Value *Dummy = newSlot(*B.GetInsertBlock()->getParent(), Ty, Align(16));
  return B.CreateSelect(OnStack, At,
                        B.CreateAddrSpaceCast(Dummy, At->getType()));
}

/// Makes both parts values of type \p Ty, and zero stand for no variable.
Provenance ProvenanceBuilder::encode(Provenance P, Type *Ty) {
  if (Ty->isAggregateType())
    return P;
  if (!canHoldAddress(Ty))
    return {Constant::getNullValue(Ty), Constant::getNullValue(Ty)};
  Type *Bits =
      B.getIntNTy(B.GetInsertBlock()->getDataLayout().getTypeSizeInBits(Ty));
  auto Fit = [&](Value *V) {
    return B.CreateBitOrPointerCast(B.CreateSExtOrTrunc(V, Bits), Ty);
  };
  return {Fit(B.CreateAdd(P.Id, B.getInt32(1))), Fit(P.Offset)};
}

Provenance ProvenanceBuilder::decode(Provenance P) {
  Type *Ty = P.Id->getType();
  if (Ty->isAggregateType())
    return P;
  Type *Bits =
      B.getIntNTy(B.GetInsertBlock()->getDataLayout().getTypeSizeInBits(Ty));
  auto Fit = [&](Value *V, Type *To) {
    return B.CreateSExtOrTrunc(B.CreateBitOrPointerCast(V, Bits), To);
  };
  return {B.CreateSub(Fit(P.Id, B.getInt32Ty()), B.getInt32(1)),
          Fit(P.Offset, B.getInt64Ty())};
}

Provenance ProvenanceBuilder::ofLoad(LoadInst &Load) {
  Value *Pointer = Load.getPointerOperand();
  Type *Ty = Load.getType();
  if (!strideOf(Pointer))
    return none(Ty);
  auto Read = [&](unsigned Part) {
    return B.CreateAlignedLoad(Ty, partAt(Pointer, Part, Ty),
                               std::min(Load.getAlign(), Align(16)));
  };
  Value *Id = Read(1);
  return decode(
      {choose(B, isOnStack(Pointer), Id, Constant::getNullValue(Ty)), Read(2)});
}

/// Gives \p Length bytes at \p To the provenance of those at \p From, or none.
void ProvenanceBuilder::copyParts(Value *To, uint64_t Stride, Value *From,
                                  Value *Length) {
  auto At = [&](Value *Pointer, uint64_t Distance) {
    return B.CreatePtrAdd(Pointer, B.getInt64(Distance));
  };
  Value *Nothing = Constant::getNullValue(Length->getType());
  uint64_t Theirs = From ? strideOf(From) : 0;
  Value *Copies = Theirs ? isOnStack(From) : B.getFalse();
  if (Copies != B.getTrue())
    B.CreateMemSet(At(To, Stride), B.getInt8(0),
                   Theirs ? B.CreateSelect(Copies, Nothing, Length) : Length,
                   Align());
  if (Theirs)
    for (unsigned Part : {1, 2})
      B.CreateMemMove(At(To, Part * Stride), Align(), At(From, Part * Theirs),
                      Align(), choose(B, Copies, Length, Nothing));
}

void ProvenanceBuilder::mirrorWrite(Instruction &Write) {
  if (auto *Fill = dyn_cast<MemIntrinsic>(&Write)) {
    B.SetInsertPoint(Fill);
    auto *Copy = dyn_cast<MemTransferInst>(Fill);
    Value *To = Fill->getRawDest(), *Length = Fill->getLength();
    return copyParts(To, strideOf(To), Copy ? Copy->getRawSource() : nullptr,
                     choose(B, isOnStack(To), Length,
                            Constant::getNullValue(Length->getType())));
  }
  auto &Store = cast<StoreInst>(Write);
  Type *Ty = Store.getValueOperand()->getType();
  Provenance P = of(Store.getValueOperand(), Store);
  B.SetInsertPoint(&Store);
  P = encode(P, Ty);
  for (auto [Part, V] : {std::pair(1, P.Id), {2, P.Offset}})
    if (Part == 1 || Where.namesVariable(Store.getValueOperand()))
      B.CreateAlignedStore(V, partAt(Store.getPointerOperand(), Part, Ty),
                           std::min(Store.getAlign(), Align(16)));
}

/// Has \p Call pass a widened copy for the byval \p Arg.
void ProvenanceBuilder::passByValue(CallBase &Call, Argument &Arg) {
  unsigned N = Arg.getArgNo();
  uint64_t Stride = strideOf(&Arg);
  Type *Wide = widenedType(Call.getContext(), Stride);
  Value *From = Call.getArgOperand(N);
  Value *Length = B.getInt64(
      Call.getDataLayout().getTypeAllocSize(Arg.getParamByValType()));
  // The program's own read, which may need a check.
  IRBuilder<> Plain(&Call);
  Value *Copy = Plain.CreateAddrSpaceCast(
      newSlot(*Call.getFunction(), Wide,
              std::max(Arg.getParamAlign().valueOrOne(), Align(16))),
      From->getType());
  Plain.CreateMemCpy(Copy, Align(16), From, Call.getParamAlign(N), Length);
  B.SetInsertPoint(&Call);
  copyParts(Copy, Stride, From, Length);
  Call.setArgOperand(N, Copy);
  Call.addParamAttr(N, Attribute::getWithByValType(Call.getContext(), Wide));
}

void ProvenanceBuilder::widenClass(const Origin &Place, const DataLayout &DL) {
  uint64_t Size = 0;
  for (Value *Owner : Where.objects().ownersOf(Place))
    Size = std::max<uint64_t>(
        Size,
        isa<Argument>(Owner)
            ? cast<Argument>(Owner)->getPassPointeeByValueCopySize(DL)
            : cast<AllocaInst>(Owner)->getAllocationSize(DL)->getFixedValue());
  Strides[Where.objects().classOf(Place)] = alignTo(Size, 16);
}

void ProvenanceBuilder::widenObjects(Module &M) {
  SmallVector<Value *> Owners;
  auto Consider = [&](Value &Owner) {
    Origin Place = Where.of(&Owner);
    if (!Where.objects().holdsVariable(Place))
      return;
    Owners.push_back(&Owner);
    if (!strideOf(&Owner))
      widenClass(Place, M.getDataLayout());
  };
  for (Function &F : M) {
    for (Argument &Arg : F.args())
      if (Arg.hasByValAttr())
        Consider(Arg);
    for (Instruction &I : instructions(F))
      if (isa<AllocaInst>(I))
        Consider(I);
  }

  SmallVector<Instruction *> Writes;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (isa<MemIntrinsic>(I)
              ? strideOf(I.getOperand(0))
              : isa<StoreInst>(I) && strideOf(I.getOperand(1)) &&
                    !I.getOperand(0)->getType()->isFPOrFPVectorTy())
        Writes.push_back(&I);
  for (Instruction *Write : Writes)
    mirrorWrite(*Write);

  for (Value *Owner : Owners) {
    uint64_t Stride = strideOf(Owner);
    Type *Wide = widenedType(M.getContext(), Stride);
    if (auto *Slot = dyn_cast<AllocaInst>(Owner)) {
      Slot->setAllocatedType(Wide);
      Slot->setOperand(0, B.getInt32(1));
      continue;
    }
    auto &Arg = cast<Argument>(*Owner);
    Function &F = *Arg.getParent();
    if (!isKernel(F)) {
      for (User *U : F.users())
        passByValue(cast<CallBase>(*U), Arg);
      Arg.addAttr(Attribute::getWithByValType(M.getContext(), Wide));
      continue;
    }
    // A kernel's parameters are the host's to lay out, so it works on a copy.
    Align Alignment = Arg.getParamAlign().valueOrOne();
    AllocaInst *Copy = newSlot(F, Wide, std::max(Alignment, Align(16)));
    Arg.replaceAllUsesWith(Copy);
    Where.replace(Arg, *Copy);
    B.SetInsertPoint(std::next(Copy->getIterator()));
    Value *Length =
        B.getInt64(Arg.getPassPointeeByValueCopySize(M.getDataLayout()));
    B.CreateMemCpy(Copy, Alignment, &Arg, Alignment, Length);
    copyParts(Copy, Stride, nullptr, Length);
  }
}
