//===- Unread.cpp - Arrays that are only written --------------------------===//

#include "Unread.h"
#include "smemguard/IR/Names.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace smemguard;

/// Collects the plain writes to \p GV, and returns whether it has no other use.
static bool findWrites(GlobalVariable &GV,
                       SmallVectorImpl<Instruction *> &Writes) {
  GV.removeDeadConstantUsers();
  bool OnlyWritten = true;
  SmallSetVector<Value *, 8> Addresses;
  Addresses.insert(&GV);
  for (unsigned I = 0; I != Addresses.size(); ++I)
    for (Use &U : Addresses[I]->uses()) {
      auto *By = dyn_cast<Instruction>(U.getUser());
      bool IsWrite =
          By && !By->isVolatile() && !By->getFunction()->hasOptNone() &&
          (isa<StoreInst>(By)
               ? U.getOperandNo() == StoreInst::getPointerOperandIndex()
               : isa<MemIntrinsic>(By) && U.getOperandNo() == 0);
      if (IsWrite)
        Writes.push_back(By);
      else if (isa<GEPOperator, AddrSpaceCastOperator>(U.getUser()))
        Addresses.insert(U.getUser());
      else
        OnlyWritten = false;
    }
  return OnlyWritten;
}

void smemguard::noteIfNeverRead(GlobalVariable &GV) {
  SmallVector<Instruction *> Writes;
  if (GV.hasLocalLinkage() && findWrites(GV, Writes))
    GV.setMetadata(names::Unread, MDNode::get(GV.getContext(), {}));
}

void smemguard::dropNeverRead(const SharedVariables &Vars) {
  for (const SharedVariable &Var : Vars) {
    GlobalVariable &GV = *Var.Global;
    if (!GV.getMetadata(names::Unread))
      continue;
    SmallVector<Instruction *> Writes;
    findWrites(GV, Writes);
    for (Instruction *Write : Writes)
      Write->eraseFromParent();
    GV.replaceAllUsesWith(Constant::getNullValue(GV.getType()));
  }
}
