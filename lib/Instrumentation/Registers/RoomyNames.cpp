//===- RoomyNames.cpp - A second name for each checked kernel -------------===//

#include "Counts.h"
#include "smemguard/IR/Names.h"
#include "smemguard/Instrumentation/Registers.h"
#include "smemguard/Passes/Steps.h"
#include "smemguard/ShadowABI.h"
#include "smemguard/Support/Driver.h"
#include "smemguard/Support/Target.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace smemguard;

bool smemguard::addRoomyNames(Module &M) {
  // Only units with bounds checks alone have ever had these names.
  if (!isChecked(M) || M.getNamedGlobal(SMEMGUARD_SETUP_SYMBOL) ||
      (DriverCommand::get().EmbedsDeviceCode &&
       !hasFlag(M, UnitFlag::Relocatable)))
    return false;
  SmallVector<GlobalValue *> Discardable;
  size_t Before = M.size();
  for (Function &Kernel : M) {
    std::string Name = (names::RoomyPrefix + Kernel.getName()).str();
    if (!isKernel(Kernel) || isOurs(Kernel) ||
        !Kernel.hasMetadata(names::Registers) || M.getNamedValue(Name))
      continue;
    // PTX has no aliases of kernels.
    ValueToValueMapTy Map;
    Function *Copy = CloneFunction(&Kernel, Map);
    Copy->setName(Name);
    Copy->setComdat(nullptr);
    if (Copy->isDiscardableIfUnused())
      Discardable.push_back(Copy);
  }
  if (!Discardable.empty())
    appendToCompilerUsed(M, Discardable);
  return M.size() != Before;
}
