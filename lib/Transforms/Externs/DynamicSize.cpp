//===- DynamicSize.cpp - The program's own reads of %dynamic_smem_size ----===//

#include "Externs.h"
#include "smemguard/IR/Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;
using namespace smemguard;

static constexpr StringLiteral Register = "%dynamic_smem_size";

bool externs::readsDynamicSize(const Instruction &I) {
  auto *Call = dyn_cast<CallInst>(&I);
  if (!Call)
    return false;
  if (auto *Asm = dyn_cast<InlineAsm>(Call->getCalledOperand()))
    return Asm->getAsmString().contains(Register);
  return Call->getIntrinsicID() ==
         Intrinsic::nvvm_read_ptx_sreg_dynamic_smem_size;
}

void externs::reduceDynamicSize(Instruction &I, uint32_t Bytes) {
  auto &Call = cast<CallInst>(I);
  auto *Asm = dyn_cast<InlineAsm>(Call.getCalledOperand());
  if (!Asm) {
    // What was known of the result is now true of the difference.
    Call.dropPoisonGeneratingAnnotations();
    IRBuilder<> B(Call.getNextNode());
    B.SetCurrentDebugLocation(Call.getDebugLoc());
    Value *Asked = B.CreateSub(&Call, B.getInt32(Bytes), "asked");
    Call.replaceUsesWithIf(Asked, [&](Use &U) { return U.getUser() != Asked; });
    return;
  }
  StringRef Local = names::AskedBytes;
  std::string Text =
      ("{ .reg .u32 " + Local + "; mov.u32 " + Local + ", " + Register +
       "; sub.u32 " + Local + ", " + Local + ", " + Twine(Bytes) + ";\n" +
       join(to_vector(split(Asm->getAsmString(), Register)), Local) + "\n}")
          .str();
  Call.setCalledOperand(InlineAsm::get(Asm->getFunctionType(), Text,
                                       Asm->getConstraintString(),
                                       Asm->hasSideEffects()));
}
