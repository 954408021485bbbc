//===- LaunchNeed.cpp - What a launch must know of its kernel -------------===//

#include "smemguard/IR/LaunchNeed.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace smemguard;

static std::string symbolFor(const Function &Kernel) {
  return (SMEMGUARD_NEED_PREFIX + Kernel.getName()).str();
}

GlobalVariable *smemguard::recordLaunchNeed(Function &Kernel, abi::Need Need) {
  uint32_t Words[] = {Need.Bytes, Need.HasUnsized};
  Constant *Value = ConstantDataArray::get(Kernel.getContext(), Words);
  // Several relocatable units may instantiate one kernel template.
  auto *GV = new GlobalVariable(
      *Kernel.getParent(), Value->getType(), /*isConstant=*/false,
      Kernel.isWeakForLinker() ? GlobalValue::WeakODRLinkage
                               : GlobalValue::ExternalLinkage,
      Value, symbolFor(Kernel), nullptr, GlobalValue::NotThreadLocal,
      NVPTXAS::ADDRESS_SPACE_GLOBAL);
  GV->setAlignment(Align(4));
  return GV;
}

std::optional<abi::Need> smemguard::launchNeed(const Function &Kernel) {
  const GlobalVariable *GV =
      Kernel.getParent()->getNamedGlobal(symbolFor(Kernel));
  if (!GV || !GV->hasInitializer())
    return std::nullopt;
  auto Word = [&](unsigned N) {
    return dyn_cast_or_null<ConstantInt>(
        GV->getInitializer()->getAggregateElement(N));
  };
  if (!GV->getValueType()->isAggregateType() || !Word(0) || !Word(1))
    return std::nullopt;
  return abi::Need{uint32_t(Word(0)->getLimitedValue(UINT32_MAX)),
                   !Word(1)->isZero()};
}
