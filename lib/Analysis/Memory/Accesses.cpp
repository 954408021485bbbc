//===- Accesses.cpp - What an instruction reads and writes ----------------===//

#include "smemguard/Analysis/Memory/Accesses.h"
#include "Analysis/PTX/InlinePTX.h"
#include "smemguard/IR/Names.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;
using namespace smemguard;

namespace {
class Collector {
public:
  Collector(Instruction &I, SmallVectorImpl<Access> &Out) : I(I), Out(Out) {}
  void collect();

private:
  Access *add(AccessKind Kind, StringRef Name, Value *Pointer, uint64_t Bytes,
              MaybeAlign Alignment);
  void addRange(AccessKind Kind, StringRef Name, unsigned Pointer,
                uint64_t Scale = 1);
  void addMasked(AccessKind Kind, bool Packed);
  void collectCall(CallBase &Call);
  uint64_t sizeOf(Type *Ty) const {
    return I.getDataLayout().getTypeStoreSize(Ty).getKnownMinValue();
  }

  Instruction &I;
  SmallVectorImpl<Access> &Out;
};
} // namespace

Access *Collector::add(AccessKind Kind, StringRef Name, Value *Pointer,
                       uint64_t Bytes, MaybeAlign Alignment) {
  std::optional<AddressForm> Form = ptx::formOf(*Pointer);
  if (!Form)
    return nullptr;
  Access &A = Out.emplace_back(Access{&I, Kind, Name, Pointer, *Form});
  A.Bytes = Bytes;
  A.Atomic = I.isAtomic();
  // The backend may widen an access as far as its alignment allows.
  A.Alignment = std::min(Alignment.valueOrOne(), Align(16));
  return &A;
}

/// One side of a memory intrinsic, whose length is always the third operand.
void Collector::addRange(AccessKind Kind, StringRef Name, unsigned Pointer,
                         uint64_t Scale) {
  auto &Call = cast<CallBase>(I);
  Access *A = add(Kind, Name, Call.getArgOperand(Pointer), 0,
                  Call.getParamAlign(Pointer));
  if (!A)
    return;
  Value *Length = Call.getArgOperand(2);
  if (auto *Fixed = dyn_cast<ConstantInt>(Length);
      Fixed && Fixed->getValue().isIntN(32)) {
    A->Bytes = Fixed->getZExtValue() * Scale;
  } else {
    A->Count = Length;
    A->Scale = Scale;
  }
}

/// \p Packed is set where the live lanes lie side by side in memory.
void Collector::addMasked(AccessKind Kind, bool Packed) {
  auto &Call = cast<CallBase>(I);
  bool Reads = Kind == AccessKind::Read;
  unsigned Pointer = Reads ? 0 : 1;
  Access *A = add(Kind, Reads ? "masked load" : "masked store",
                  Call.getArgOperand(Pointer), 0, Call.getParamAlign(Pointer));
  if (!A)
    return;
  if (A->Address->getType()->isVectorTy()) {
    A->Address = nullptr;
    A->Unknown = "each lane has an address of its own";
    return;
  }
  auto *Vector =
      dyn_cast<FixedVectorType>((Reads ? &I : I.getOperand(0))->getType());
  auto *Mask = dyn_cast<Constant>(Call.getArgOperand(Pointer + 1));
  SmallVector<unsigned> Live;
  bool Known = Vector && Mask && Vector->getScalarSizeInBits() % 8 == 0;
  for (unsigned Lane = 0; Known && Lane != Vector->getNumElements(); ++Lane) {
    auto *Bit = dyn_cast_or_null<ConstantInt>(Mask->getAggregateElement(Lane));
    Known = Bit;
    if (Bit && Bit->isOne())
      Live.push_back(Packed ? Live.size() : Lane);
  }
  if (!Known) {
    A->Unknown = "its mask is only known at run time";
  } else if (!Live.empty()) {
    uint64_t Element = sizeOf(Vector->getElementType());
    A->Displacement = Live.front() * Element;
    A->Bytes = (Live.back() - Live.front() + 1) * Element;
    A->Alignment = commonAlignment(A->Alignment, A->Displacement);
    if (unsigned Span = Live.back() - Live.front() + 1;
        Span != Live.size() && Span <= 64) {
      A->Pieces = Span;
      A->PieceBytes = Element;
      A->Holes = maskTrailingOnes<uint64_t>(Span);
      for (unsigned Lane : Live)
        A->Holes ^= uint64_t(1) << (Lane - Live.front());
    }
  }
}

void Collector::collectCall(CallBase &Call) {
  if (Call.isInlineAsm())
    return ptx::addInlineAccesses(Call, Out);
  if (auto *Copy = dyn_cast<AnyMemTransferInst>(&Call)) {
    StringRef Name = isa<AnyMemMoveInst>(Copy) ? "memmove" : "memcpy";
    addRange(AccessKind::Read, Name, 1);
    return addRange(AccessKind::Write, Name, 0);
  }
  if (isa<AnyMemSetInst>(Call))
    return addRange(AccessKind::Write, "memset", 0);

  switch (Intrinsic::ID ID = Call.getIntrinsicID()) {
  case Intrinsic::experimental_memset_pattern:
    return addRange(AccessKind::Write, "memset", 0,
                    sizeOf(Call.getArgOperand(1)->getType()));
  case Intrinsic::masked_load:
  case Intrinsic::masked_gather:
  case Intrinsic::masked_expandload:
    return addMasked(AccessKind::Read, ID == Intrinsic::masked_expandload);
  case Intrinsic::masked_store:
  case Intrinsic::masked_scatter:
  case Intrinsic::masked_compressstore:
    return addMasked(AccessKind::Write, ID == Intrinsic::masked_compressstore);
  case Intrinsic::not_intrinsic:
    for (unsigned Arg = 0; Arg != Call.arg_size(); ++Arg)
      if (Call.isByValArgument(Arg))
        add(AccessKind::Read, "argument copy", Call.getArgOperand(Arg),
            sizeOf(Call.getParamByValType(Arg)), Call.getParamAlign(Arg));
    return;
  default:
    return ptx::addIntrinsicAccesses(Call, Out);
  }
}

void Collector::collect() {
  if (auto *Load = dyn_cast<LoadInst>(&I))
    add(AccessKind::Read, "load", Load->getPointerOperand(),
        sizeOf(Load->getType()), Load->getAlign());
  else if (auto *Store = dyn_cast<StoreInst>(&I))
    add(AccessKind::Write, "store", Store->getPointerOperand(),
        sizeOf(Store->getValueOperand()->getType()), Store->getAlign());
  else if (auto *RMW = dyn_cast<AtomicRMWInst>(&I))
    add(AccessKind::Update, "atomic", RMW->getPointerOperand(),
        sizeOf(RMW->getType()), RMW->getAlign());
  else if (auto *CAS = dyn_cast<AtomicCmpXchgInst>(&I))
    add(AccessKind::Update, "atomic", CAS->getPointerOperand(),
        sizeOf(CAS->getNewValOperand()->getType()), CAS->getAlign());
  else if (auto *Call = dyn_cast<CallBase>(&I))
    collectCall(*Call);
}

SmallVector<Access, 2> smemguard::accessesOf(Instruction &I) {
  SmallVector<Access, 2> Out;
  Collector(I, Out).collect();
  return Out;
}

Value *smemguard::mapaRank(Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  if (Call && Call->isInlineAsm())
    return ptx::inlineConversion(*Call).Rank;
  return Call && is_contained({Intrinsic::nvvm_mapa,
                               Intrinsic::nvvm_mapa_shared_cluster},
                              Call->getIntrinsicID())
             ? Call->getArgOperand(1)
             : nullptr;
}

Value *smemguard::convertedAddress(Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return nullptr;
  if (Call->isInlineAsm())
    return ptx::inlineConversion(*Call).Base;
  if (Call->getCalledOperand()->getName() == names::Part)
    return Call->getArgOperand(0);
  switch (Call->getIntrinsicID()) {
  case Intrinsic::nvvm_mapa:
  case Intrinsic::nvvm_mapa_shared_cluster:
  case Intrinsic::nvvm_move_i32:
  case Intrinsic::nvvm_move_i64:
  case Intrinsic::nvvm_move_ptr:
    return Call->getArgOperand(0);
  default:
    return nullptr;
  }
}
