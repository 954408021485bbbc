//===- BitFields.cpp - Ranges for the bit fields of inline PTX ------------===//
//
// Radix sorts take their digits out in inline PTX, and index counters by them:
//
//   %digit = call range(i32 0, 16) i32 asm "bfe.u32 $0, $1, $2, $3;"(.., 4)
//
//===----------------------------------------------------------------------===//

#include "Expose.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

void smemguard::boundBitFields(Function &F) {
  constexpr unsigned Width = 32;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallInst>(&I);
    auto *Asm = Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr;
    if (!Asm || !Call->getType()->isIntegerTy(Width) ||
        !all_of(Call->args(),
                [](Value *V) { return V->getType()->isIntegerTy(Width); }))
      continue;
    auto Most = [&](unsigned N) {
      return computeConstantRange(Call->getArgOperand(N), /*ForSigned=*/false,
                                  /*UseInstrInfo=*/false)
          .getUnsignedMax()
          .getZExtValue();
    };
    std::string Text = Asm->getAsmString().str();
    erase_if(Text, isSpace);
    uint64_t Bits = Width;
    if (Text == "bfe.u32$0,$1,$2,$3;" && Call->arg_size() == 3)
      Bits = Most(2);
    else if (Text == "bmsk.clamp.b32$0,$1,$2;" && Call->arg_size() == 2)
      Bits = Most(0) + Most(1);
    if (Bits < Width)
      Call->addRangeRetAttr(
          {APInt(Width, 0), APInt::getOneBitSet(Width, Bits)});
  }
}
