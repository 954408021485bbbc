//===- GatherRegisters.cpp - One read of each special register ------------===//

#include "Expose.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

SmallVector<Instruction *, 16> smemguard::gatherRegisters(Function &F) {
  IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  SmallVector<Instruction *, 16> Reads;
  DenseMap<Intrinsic::ID, Instruction *> ById;
  for (Intrinsic::ID Id : ProofContext::launchRegisters())
    Reads.push_back(ById[Id] = B.CreateIntrinsic(Id, {}));
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I))
      if (Instruction *One = ById.lookup(Call->getIntrinsicID());
          One && One != Call)
        Call->replaceAllUsesWith(One);
  return Reads;
}
