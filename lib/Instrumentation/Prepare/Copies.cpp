//===- Copies.cpp - Copies of a function's body ---------------------------===//

#include "Expose.h"
#include "smemguard/IR/Names.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace smemguard;

/// Whether \p Text declares a register or label outside braces.
static bool declaresName(StringRef Text) {
  for (int Depth = 0; !Text.empty(); Text = Text.drop_front()) {
    Text.consume_front("::");
    Depth += Text.starts_with("{") - Text.starts_with("}");
    if (!Depth && (Text.starts_with(".reg") || Text.starts_with(":")))
      return true;
    if (Text.empty())
      break;
  }
  return false;
}

bool smemguard::canDuplicateBody(const Function &F) {
  return none_of(F, [](auto &Block) { return Block.hasAddressTaken(); }) &&
         none_of(instructions(F), [](const Instruction &I) {
           auto *Call = dyn_cast<CallBase>(&I);
           if (!Call)
             return false;
           auto *Asm = dyn_cast<InlineAsm>(Call->getCalledOperand());
           return Call->cannotDuplicate() ||
                  isa<ConvergenceControlInst>(Call) ||
                  (Asm && declaresName(Asm->getAsmString()));
         });
}

Function &smemguard::privateCopy(Function &F) {
  ValueToValueMapTy Map;
  Function &Copy = *CloneFunction(&F, Map);
  Copy.setName(F.getName() + names::CopySuffix);
  Copy.setLinkage(GlobalValue::InternalLinkage);
  Copy.setComdat(nullptr);
  return Copy;
}
