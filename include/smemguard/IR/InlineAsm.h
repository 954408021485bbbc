//===- InlineAsm.h - Emits a piece of inline PTX ----------------*- C++ -*-===//

#ifndef SMEMGUARD_IR_INLINEASM_H
#define SMEMGUARD_IR_INLINEASM_H

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"

namespace smemguard {

/// The optimiser neither moves nor drops it.
inline llvm::CallInst *emitPTX(llvm::IRBuilderBase &B, const llvm::Twine &Text,
                               llvm::StringRef Constraints = "",
                               llvm::ArrayRef<llvm::Value *> Operands = {},
                               llvm::Type *Result = nullptr) {
  llvm::SmallVector<llvm::Type *, 2> Types;
  for (llvm::Value *Operand : Operands)
    Types.push_back(Operand->getType());
  auto *Ty = llvm::FunctionType::get(Result ? Result : B.getVoidTy(), Types,
                                     /*isVarArg=*/false);
  return B.CreateCall(llvm::InlineAsm::get(Ty, Text.str(), Constraints,
                                           /*hasSideEffects=*/true),
                      Operands);
}

} // namespace smemguard

#endif
