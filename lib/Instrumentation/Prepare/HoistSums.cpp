//===- HoistSums.cpp - Add an address and its offset outside inline PTX ---===//
//
// CUTLASS passes a base and an offset separately, while an Access has just one
// address:
//
//   asm "add.u32 t, $0, $1; st.shared.u32 [t], 0;"(%base, %offset)
//
// becomes
//
//   %sum = add i32 %base, %offset
//   asm "add.u32 t, $0, $1; st.shared.u32 [t], 0;"(%sum, 0)
//
//===----------------------------------------------------------------------===//

#include "Expose.h"
#include "smemguard/Analysis/Memory/Accesses.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

void smemguard::hoistInlineSums(Function &F) {
  for (Instruction &I : instructions(F))
    for (auto [Base, Offset] : summedArguments(I)) {
      if (I.getOperand(Offset)->getType()->isPointerTy())
        std::swap(Base, Offset);
      Value *A = I.getOperand(Base), *B = I.getOperand(Offset);
      if (isa<ConstantInt>(A) || isa<ConstantInt>(B) ||
          B->getType()->isPointerTy())
        continue;
      IRBuilder<> Builder(&I);
      I.setOperand(Base, A->getType()->isPointerTy()
                             ? Builder.CreatePtrAdd(A, B)
                             : Builder.CreateAdd(A, B));
      I.setOperand(Offset, Constant::getNullValue(B->getType()));
    }
}
