//===- Exchanges.cpp - Shuffles and votes in functions of their own -------===//

#include "Bodies.h"
#include "smemguard/IR/Names.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include <map>

using namespace llvm;
using namespace smemguard;

/// A function that runs \p Call on its own parameters, constants aside.
static Function *wrap(CallInst &Call) {
  Function *F =
      Function::Create(Call.getFunctionType(), GlobalValue::InternalLinkage,
                       names::ShadowEntry + "exchange", Call.getModule());
  F->addFnAttr(Attribute::NoInline);
  F->setConvergent();
  for (StringRef Kind : {"target-cpu", "target-features"})
    if (Call.getFunction()->hasFnAttribute(Kind))
      F->addFnAttr(Call.getFunction()->getFnAttribute(Kind));
  IRBuilder<> B(BasicBlock::Create(F->getContext(), "", F));
  Instruction *Copy = B.Insert(Call.clone());
  Copy->setDebugLoc({});
  for (Argument &Parameter : F->args())
    if (Use &Operand = Copy->getOperandUse(Parameter.getArgNo());
        !isa<Constant>(Operand))
      Operand = &Parameter;
  Copy->getType()->isVoidTy() ? B.CreateRetVoid() : B.CreateRet(Copy);
  return F;
}

void smemguard::isolateExchanges(ArrayRef<Function *> Copies) {
  std::map<SmallVector<Value *>, Function *> Wrappers;
  for (Function *F : Copies)
    for (Instruction &I : instructions(F)) {
      if (!hasOpcode(I, {"shfl", "vote", "match", "redux"}))
        continue;
      auto &Call = cast<CallInst>(I);
      SmallVector<Value *> Fixed;
      for (Value *Operand : Call.operands())
        Fixed.push_back(isa<Constant, InlineAsm>(Operand) ? Operand : nullptr);
      Function *&Wrapper = Wrappers[Fixed];
      if (!Wrapper)
        Wrapper = wrap(Call);
      Call.setCalledFunction(Wrapper);
      Call.setAttributes({});
    }
}
