//===- NameUnit.cpp - A name for each relocatable unit --------------------===//
//
// Clang names a unit for the device linker after its file alone. Two files
// called kernels.cu, or one that is compiled twice with other macros, would
// then clash.
//
//===----------------------------------------------------------------------===//

#include "smemguard/Passes/Steps.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

/// The bytes of \p GO if it is constant data in \p Section.
static StringRef dataIn(StringRef Section, const GlobalObject &GO) {
  auto *Data = GO.getSection() == Section && GO.getNumOperands()
                   ? dyn_cast<ConstantDataArray>(GO.getOperand(0))
                   : nullptr;
  return Data ? Data->getRawDataValues() : "";
}

bool smemguard::nameRelocatableUnit(Module &M) {
  auto Id = find_if(M.globals(), [](const GlobalVariable &GV) {
    return !dataIn("__nv_module_id", GV).empty();
  });
  if (Id == M.global_end())
    return false;
  std::string Contents = M.getSourceFileName();
  for (const GlobalObject &GO : M.global_objects()) {
    Contents += dataIn("__nv_relfatbin", GO);
    if (GO.hasExternalLinkage() && !GO.isDeclaration())
      Contents += GO.getName();
  }
  StringRef Old = dataIn("__nv_module_id", *Id).drop_back();
  std::string New = "__nv_" + utohexstr(xxh3_64bits(Contents));
  for (StringRef Prefix : {"__fatbinwrap", "__cudaRegisterLinkedBinary"})
    if (GlobalValue *Named = M.getNamedValue((Prefix + Old).str()))
      Named->setName(Prefix + New);
  Id->replaceInitializer(ConstantDataArray::getString(M.getContext(), New));
  return true;
}
