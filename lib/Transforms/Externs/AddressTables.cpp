//===- AddressTables.cpp - Local arrays of shared addresses ---------------===//
//
// Clang fills `float *buffers[] = {front, back}` from a constant global. That
// cannot hold addresses that differ from kernel to kernel, so
//
//   call void @llvm.memcpy(ptr %buffers, ptr @__const.buffers, i64 16, i1 0)
//
// becomes
//
//   store [2 x ptr] [ptr @front, ptr @back], ptr %buffers
//
//===----------------------------------------------------------------------===//

#include "smemguard/Passes/Steps.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace smemguard;

static bool isOnlyCopiedWhole(const GlobalVariable &Table) {
  uint64_t Bytes = Table.getDataLayout().getTypeAllocSize(Table.getValueType());
  return Table.isConstant() && Table.hasLocalLinkage() &&
         all_of(Table.uses(), [&](const Use &U) {
           auto *Copy = dyn_cast<MemCpyInst>(U.getUser());
           return Copy && &U == &Copy->getRawSourceUse() &&
                  Copy->getLengthInBytes() == Bytes;
         });
}

bool smemguard::expandAddressTables(Module &M) {
  // A module without sized externs stays as stock Clang has it.
  SetVector<Constant *> Holders;
  bool HasSized = false;
  for (GlobalVariable &GV : M.globals())
    if (GV.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED) {
      Holders.insert(&GV);
      HasSized |= GV.isDeclaration() && GV.getValueType()->isSized() &&
                  !GV.getValueType()->isEmptyTy();
    }
  if (!HasSized)
    return false;

  SetVector<GlobalVariable *> Tables;
  for (unsigned N = 0; N != Holders.size(); ++N)
    for (User *U : Holders[N]->users())
      if (isa<ConstantExpr, ConstantAggregate>(U))
        Holders.insert(cast<Constant>(U));
      else if (auto *GV = dyn_cast<GlobalVariable>(U);
               GV && isOnlyCopiedWhole(*GV))
        Tables.insert(GV);

  for (GlobalVariable *Table : Tables) {
    for (User *U : make_early_inc_range(Table->users())) {
      auto *Copy = cast<MemCpyInst>(U);
      IRBuilder<>(Copy).CreateAlignedStore(
          Table->getInitializer(), Copy->getRawDest(),
          Copy->getDestAlign().valueOrOne(), Copy->isVolatile());
      Copy->eraseFromParent();
    }
    Table->eraseFromParent();
  }
  return !Tables.empty();
}
