//===- Usage.cpp - Whether a variable is read, and whether written --------===//

#include "Verifier.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace smemguard;

namespace {
class UseWalker {
public:
  Usage walk(Value &Start) {
    Pointers.insert(&Start);
    for (size_t Next = 0; Next != Pointers.size() && !Found.Escapes; ++Next)
      for (Use &U : Pointers[Next]->uses())
        Found.Escapes |= !follow(U);
    return Found;
  }

private:
  bool follow(Use &U) {
    User *By = U.getUser();
    if (isa<GEPOperator, AddrSpaceCastOperator, PHINode, SelectInst>(By)) {
      Pointers.insert(By);
      return true;
    }
    auto *I = dyn_cast<Instruction>(By);
    if (!I || I->isVolatile())
      return false;
    if (isa<StoreInst>(I) && U.getOperandNo() == 0)
      return followSlot(*I->getOperand(1));
    if (isa<LoadInst, StoreInst, MemIntrinsic>(I)) {
      for (const Access &A : accessesOf(*I))
        if (A.Address == U.get())
          (A.Kind == AccessKind::Read ? Found.Read : Found.Written) = true;
      return true;
    }
    auto *Call = dyn_cast<CallBase>(I);
    Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    if (!Callee || Callee->isDeclaration() ||
        U.getOperandNo() >= Callee->arg_size() ||
        Call->isByValArgument(U.getOperandNo()))
      return isa<ICmpInst>(I);
    Pointers.insert(Callee->getArg(U.getOperandNo()));
    return true;
  }

  /// Unoptimised code keeps each pointer variable on the stack.
  bool followSlot(Value &Slot) {
    if (!Slots.insert(&Slot).second)
      return true;
    return isa<AllocaInst>(Slot) && all_of(Slot.uses(), [&](Use &U) {
             if (!isa<LoadInst>(U.getUser()))
               return isa<LifetimeIntrinsic>(U.getUser()) ||
                      (isa<StoreInst>(U.getUser()) && U.getOperandNo() == 1);
             Pointers.insert(U.getUser());
             return true;
           });
  }

  SmallSetVector<Value *, 16> Pointers;
  SmallPtrSet<Value *, 8> Slots;
  Usage Found;
};
} // namespace

Usage smemguard::usageOf(GlobalVariable &GV) { return UseWalker().walk(GV); }
