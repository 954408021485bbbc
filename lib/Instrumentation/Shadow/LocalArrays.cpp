//===- LocalArrays.cpp - Stack arrays whose every use is known ------------===//

#include "LocalArrays.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace smemguard;

static constexpr uint64_t MaxElements = 1024, MaxCopiedElements = 256;

uint64_t LocalArray::elements() const {
  return *Slot->getAllocationSize(Slot->getDataLayout()) / ElementBytes;
}

uint64_t LocalArray::span(const Instruction &I) const {
  auto *Copy = dyn_cast<MemIntrinsic>(&I);
  return Copy ? divideCeil(Copy->getLengthInBytes()->getZExtValue(),
                           ElementBytes)
              : 1;
}

Value *LocalArray::index(IRBuilderBase &B, Value *Pointer) const {
  Value *Offset = B.getInt64(0);
  for (; Pointer != Slot; Pointer = cast<User>(Pointer)->getOperand(0))
    Offset =
        B.CreateAdd(emitGEPOffset(&B, Slot->getDataLayout(),
                                  cast<User>(Pointer), /*NoAssumptions=*/true),
                    Offset);
  return B.CreateUDiv(Offset, B.getInt64(ElementBytes));
}

static bool findUses(LocalArray &A) {
  const DataLayout &DL = A.Slot->getDataLayout();
  SmallVector<Value *> Pointers{A.Slot};
  while (!Pointers.empty())
    for (Use &U : Pointers.pop_back_val()->uses()) {
      auto *I = cast<Instruction>(U.getUser());
      auto *Copy = dyn_cast<MemIntrinsic>(I);
      if (isa<GetElementPtrInst>(I) && I->getType()->isPointerTy()) {
        Pointers.push_back(I);
      } else if (Copy && Copy->getLengthInBytes()) {
        (U.getOperandNo() ? A.Readers : A.Writers).push_back(I);
      } else if (isa<LoadInst>(I) || (isa<StoreInst>(I) && U.getOperandNo())) {
        uint64_t Bytes = DL.getTypeStoreSize(getLoadStoreType(I));
        if (uint64_t Before = std::exchange(A.ElementBytes, Bytes);
            Before && Before != Bytes)
          return false;
        (isa<LoadInst>(I) ? A.Readers : A.Writers).push_back(I);
      } else if (!I->isLifetimeStartOrEnd()) {
        return false;
      }
    }
  return A.ElementBytes && A.elements() && A.elements() <= MaxElements &&
         all_of(
             concat<Instruction *>(A.Readers, A.Writers), [&](Instruction *I) {
               return A.span(*I) <= std::min(MaxCopiedElements, A.elements());
             });
}

LocalArrays::LocalArrays(Function &F) {
  for (Instruction &I : F.getEntryBlock()) {
    auto *Slot = dyn_cast<AllocaInst>(&I);
    LocalArray A{Slot};
    if (!Slot || !Slot->isStaticAlloca() || !findUses(A))
      continue;
    const LocalArray *Kept = All.emplace_back(new LocalArray(A)).get();
    for (Instruction *Reader : A.Readers)
      Read[Reader] = Kept;
    for (Instruction *Writer : A.Writers)
      Written[Writer] = Kept;
  }
}
