//===- Respell.cpp - Make each extern say what it means -------------------===//
//
// A placeholder becomes the unsized extern that it stands for:
//
//   @a = external addrspace(3) global [1 x float]    =>    [0 x float]
//
// With -smemguard-sized-extern=static, a sized extern becomes a definition.
//
//===----------------------------------------------------------------------===//

#include "Externs.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;
using namespace smemguard::externs;

static void makeUnsized(const SharedVariable &Var) {
  GlobalVariable &Old = *Var.Global;
  Type *Element = Old.getValueType();
  if (Element->isArrayTy())
    Element = Element->getArrayElementType();
  std::string Name = Old.hasName() ? Old.getName().str() : "dynamic";
  Old.setName("");
  GlobalVariable *New =
      declareUnsized(*Old.getParent(), Element, Var.Alignment, Name);
  New->copyMetadata(&Old, 0);
  Declaration Decl = Var.Decl;
  Decl.Dims = {0};
  setDeclaration(*New, Decl);
  Old.replaceAllUsesWith(New);
  Old.eraseFromParent();
}

static void makeStatic(const SharedVariable &Var) {
  Var.Global->setInitializer(UndefValue::get(Var.Global->getValueType()));
  Var.Global->setLinkage(GlobalValue::InternalLinkage);
}

bool externs::respell(const SharedVariables &Vars, SizedExternMode Mode) {
  bool Changed = false;
  for (const SharedVariable &Var : Vars) {
    if (Var.Placed || Var.K == SharedVariable::Static)
      continue;
    GlobalVariable &GV = *Var.Global;
    Type *Ty = GV.getValueType();
    if (isOneElementExtern(GV) && Mode == SizedExternMode::Keep) {
      if (!isDynamic(&Var))
        continue;
      markSized(GV);
    } else if (isDynamic(&Var) || isOneElementExtern(GV)) {
      if (GV.isDeclaration() &&
          (!Ty->isSized() || GV.getDataLayout().getTypeAllocSize(Ty).isZero()))
        continue;
      makeUnsized(Var);
    } else if (Mode == SizedExternMode::Static) {
      makeStatic(Var);
    } else {
      continue;
    }
    Changed = true;
  }
  return Changed;
}
