//===- Externs.cpp - What the steps that rewrite externs share ------------===//

#include "Externs.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace smemguard;

GlobalVariable *externs::declareUnsized(Module &M, Type *Element,
                                        Align Alignment, const Twine &Name) {
  // The backend mends the names of local symbols only.
  std::string Valid = Name.str();
  std::replace_if(
      Valid.begin(), Valid.end(),
      [](char C) { return !isAlnum(C) && C != '$'; }, '_');
  auto *GV = new GlobalVariable(
      M, ArrayType::get(Element, 0), /*isConstant=*/false,
      GlobalValue::ExternalLinkage, nullptr, Valid, nullptr,
      GlobalValue::NotThreadLocal, NVPTXAS::ADDRESS_SPACE_SHARED);
  GV->setAlignment(Alignment);
  return GV;
}

void externs::substitute(Function &F, ValueToValueMapTy &Map) {
  ValueMapper Mapper(Map, RF_NoModuleLevelChanges);
  for (Instruction &I : instructions(F))
    for (Use &Operand : I.operands())
      if (isa<GlobalVariable, ConstantExpr, ConstantAggregate>(Operand))
        Operand = Mapper.mapValue(*Operand);
}
