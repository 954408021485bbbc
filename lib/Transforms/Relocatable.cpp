//===- Relocatable.cpp - Makes relocatable units link ---------------------===//

#include "smemguard/Passes/Steps.h"
#include "smemguard/Support/Target.h"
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

/// Clang names a unit for the device linker after its file alone. Two files
/// called kernels.cu, or one that is compiled twice, would then clash.
static bool nameByContents(Module &M) {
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

/// Clang renames a static variable once it sees the host use it, and leaves the
/// kernels above that line with the old name.
static bool joinStaticVariables(Module &M) {
  SmallVector<std::pair<GlobalVariable *, GlobalVariable *>> Renamed;
  for (GlobalVariable &New : M.globals())
    if (GlobalVariable *Old =
            M.getNamedGlobal(New.getName().rsplit("__static__").first);
        Old && Old->isDeclaration() && !New.isDeclaration() &&
        Old->getType() == New.getType())
      Renamed.emplace_back(Old, &New);
  for (auto [Old, New] : Renamed)
    Old->replaceAllUsesWith(New);
  return !Renamed.empty();
}

bool smemguard::repairRelocatable(Module &M) {
  return isDeviceModule(M) ? joinStaticVariables(M) : nameByContents(M);
}
