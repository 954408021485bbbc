//===- SecondNames.cpp - A second name for each checked kernel ------------===//

#include "smemguard/IR/Names.h"
#include "smemguard/IR/SourceLoc.h"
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

bool smemguard::addSecondNames(Module &M) {
  // A unit with shadow checks, or one that Clang embeds whole, has none.
  if (!isChecked(M) || M.getNamedGlobal(SMEMGUARD_SETUP_SYMBOL) ||
      (DriverCommand::get().EmbedsDeviceCode &&
       !hasFlag(M, UnitFlag::Relocatable)))
    return false;
  SmallVector<GlobalValue *> Discardable;
  size_t Before = M.size();
  for (Function &Kernel : M) {
    std::string Name = (names::SecondNamePrefix + Kernel.getName()).str();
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
