//===- Markers.cpp - Notes left before optimisation -----------------------===//

#include "Markers.h"
#include "smemguard/IR/Names.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

Function *smemguard::declareMarker(Module &M, StringRef Name,
                                   FunctionType *Ty) {
  auto *F = cast<Function>(M.getOrInsertFunction(Name, Ty).getCallee());
  F->setMemoryEffects(MemoryEffects::inaccessibleMemOnly());
  for (auto Kind :
       {Attribute::NoUnwind, Attribute::WillReturn, Attribute::NoSync,
        Attribute::NoFree, Attribute::NoCallback, Attribute::NoMerge})
    F->addFnAttr(Kind);
  // Or the inliner would pass over functions that it takes without checks.
  F->addFnAttr("call-inline-cost", "0");
  return F;
}

void smemguard::defineMarkers(Module &M) {
  for (StringRef Name : {names::Pin, names::Subscript, names::Part})
    if (Function *F = M.getFunction(Name)) {
      // The optimiser must not look inside.
      F->setLinkage(GlobalValue::LinkOnceAnyLinkage);
      IRBuilder<> B(BasicBlock::Create(M.getContext(), "", F));
      if (Name == names::Part)
        B.CreateRet(F->getArg(0));
      else
        B.CreateRet(Name == names::Pin ? nullptr : B.getTrue());
    }
}

bool smemguard::undefineMarkers(Module &M) {
  bool Any = false;
  for (auto [Name, Released] : {std::pair(names::Pin, names::ReleasedPin),
                                {names::Subscript, names::ReleasedSubscript}})
    if (Function *F = M.getFunction(Released))
      F->setName(Name);
  for (StringRef Name : {names::Pin, names::Subscript, names::Part})
    if (Function *F = M.getFunction(Name)) {
      F->deleteBody();
      Any = true;
    }
  return Any;
}

std::optional<SubscriptMarker> SubscriptMarker::match(Instruction &I) {
  auto *Call = dyn_cast<CallInst>(&I);
  if (Call && Call->getCalledOperand()->getName() == names::Subscript)
    return SubscriptMarker{Call};
  return std::nullopt;
}

void SubscriptMarker::eraseAll(Module &M) {
  Function *Marker = M.getFunction(names::Subscript);
  if (!Marker)
    return;
  for (User *U : make_early_inc_range(Marker->users())) {
    U->replaceAllUsesWith(ConstantInt::getTrue(M.getContext()));
    cast<Instruction>(U)->eraseFromParent();
  }
  Marker->eraseFromParent();
}
