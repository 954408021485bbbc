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

/// A struct is stored by members, so that its addresses can be followed.
static void storeInStead(MemCpyInst &Copy, Constant &Held, uint64_t At = 0) {
  if (auto *Struct = dyn_cast<ConstantStruct>(&Held)) {
    for (auto [Member, Offset] :
         zip(Struct->operand_values(), Copy.getDataLayout()
                                           .getStructLayout(Struct->getType())
                                           ->getMemberOffsets()))
      storeInStead(Copy, *cast<Constant>(Member), At + Offset);
    return;
  }
  IRBuilder<> B(&Copy);
  Value *To = Copy.getRawDest();
  B.CreateAlignedStore(&Held, At ? B.CreatePtrAdd(To, B.getInt64(At)) : To,
                       commonAlignment(Copy.getDestAlign().valueOrOne(), At),
                       Copy.isVolatile());
}

bool smemguard::expandAddressTables(Module &M, const Options &Opts) {
  // A module without sized externs stays as stock Clang has it, unless an
  // allocator such as `Arena arena{pool}` is to be followed.
  SetVector<Constant *> Holders;
  bool HasSized = false;
  for (GlobalVariable &GV : M.globals())
    if (GV.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED) {
      Holders.insert(&GV);
      HasSized |= GV.isDeclaration() && GV.getValueType()->isSized() &&
                  !GV.getValueType()->isEmptyTy();
    }
  if (!HasSized && !Opts.Parts)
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
      storeInStead(*Copy, *Table->getInitializer());
      Copy->eraseFromParent();
    }
    Table->eraseFromParent();
  }
  return !Tables.empty();
}
