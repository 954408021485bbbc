//===- ImportFacts.cpp - From the frontend's global to metadata -----------===//

#include "smemguard/Analysis/SharedVariables.h"
#include "smemguard/Support/Diagnostics.h"
#include "smemguard/Support/Facts.h"
#include "smemguard/Support/Target.h"
#include "smemguard/Transforms/Steps.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace smemguard;

static void import(Module &M, StringRef Bytes) {
  std::optional<Facts> F = decodeFacts(Bytes);
  if (!F)
    stopCompiling(Twine(M.getModuleIdentifier()) +
                  " was made with another version of SmemGuard; "
                  "compile it again from its source");
  for (UnitFlag Flag : F->Flags)
    setFlag(M, Flag);
  for (StringRef File : F->UserFiles)
    addUserFile(M, File);
  // Backwards, so that the first of several declarations stands.
  for (const VariableFact &V : reverse(F->Shared))
    if (GlobalVariable *GV = M.getNamedGlobal(V.Symbol))
      setDeclaration(*GV, {V.Name, V.ElementType, V.ElementSize,
                           to_vector<2>(V.Dims), V.Loc, V.Members});
  if (!isDeviceModule(M))
    return;
  for (StringRef Symbol : F->Cooperative)
    if (Function *Kernel = M.getFunction(Symbol))
      addCooperative(*Kernel);
  keepFacts(M, Bytes);
}

bool smemguard::importFacts(Module &M) {
  bool Changed = false;
  SmallVector<GlobalVariable *, 1> Carriers;
  for (GlobalVariable &GV : M.globals())
    if (GV.getName().contains(FactsSymbol) && GV.hasInitializer())
      Carriers.push_back(&GV);
  for (GlobalVariable *GV : Carriers) {
    auto *Data = dyn_cast<ConstantDataArray>(GV->getInitializer());
    if (!Data)
      continue;
    import(M, Data->getRawDataValues());
    removeFromUsedLists(M, [&](Constant *C) { return C == GV; });
    GV->removeDeadConstantUsers();
    if (GV->use_empty())
      GV->eraseFromParent();
    Changed = true;
  }
  return Changed;
}
