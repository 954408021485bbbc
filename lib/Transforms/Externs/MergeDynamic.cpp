//===- MergeDynamic.cpp - One symbol for a kernel's dynamic memory --------===//
//
// Unsized externs all start at one address, but the optimiser takes two symbols
// for two objects, and folds the load here to 1:
//
//   store i32 1, ptr addrspace(3) @x          store i32 1, ptr addrspace(3) @x
//   store i32 2, ptr addrspace(3) @y    =>    store i32 2, ptr addrspace(3) @x
//   load i32, ptr addrspace(3) @x             load i32, ptr addrspace(3) @x
//
// A kernel that has only @y keeps it, and so its name in reports.
//
//===----------------------------------------------------------------------===//

#include "Externs.h"
#include "smemguard/Analysis/Analyses.h"
#include "smemguard/Analysis/Memory/Reachability.h"
#include "smemguard/Passes/Steps.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;
using namespace smemguard::externs;

static bool merge(Module &M, ModuleAnalysisManager &AM) {
  const SharedVariables &Vars = AM.getResult<SharedVariablesAnalysis>(M);
  if (count_if(make_pointer_range(Vars), isDynamic) < 2)
    return false;
  const Reachability &Graph = AM.getResult<ReachabilityAnalysis>(M);

  // Functions that name dynamic memory and may run in one block form a class.
  std::vector<Function *> Namers;
  DenseMap<const Function *, unsigned> Numbers;
  for (Function &F : M)
    if (any_of(Graph.namedIn(F), isDynamic)) {
      Numbers[&F] = Namers.size();
      Namers.push_back(&F);
    }
  IntEqClasses Classes(Namers.size());
  DenseSet<const Function *> Reached;
  auto JoinUnder = [&](Function &Root) {
    std::optional<unsigned> First;
    for (Function *F : Graph.from(Root).Functions) {
      Reached.insert(F);
      if (auto It = Numbers.find(F); It != Numbers.end())
        First = Classes.join(First.value_or(It->second), It->second);
    }
  };
  for (Function *Kernel : Graph.kernels())
    JoinUnder(*Kernel);
  for (Function &F : M)
    if (!F.isDeclaration() && !F.hasLocalLinkage() && !Reached.contains(&F))
      JoinUnder(F);
  Classes.compress();

  // The most strictly aligned one serves for all.
  std::vector<const SharedVariable *> Chosen(Classes.getNumClasses());
  for (auto [N, F] : enumerate(Namers))
    for (const SharedVariable *Var : Graph.namedIn(*F))
      if (const SharedVariable *&Best = Chosen[Classes[N]];
          isDynamic(Var) && (!Best || std::tie(Var->Alignment, Best->Id) >
                                          std::tie(Best->Alignment, Var->Id)))
        Best = Var;

  MapVector<GlobalVariable *, GlobalVariable *> Replaced;
  for (auto [N, F] : enumerate(Namers)) {
    GlobalVariable *Best = Chosen[Classes[N]]->Global;
    ValueToValueMapTy Map;
    for (const SharedVariable *Var : Graph.namedIn(*F))
      if (isDynamic(Var) && Var->Global != Best)
        Map[Var->Global] = Replaced[Var->Global] = Best;
    if (!Map.empty())
      substitute(*F, Map);
  }
  for (auto [Old, New] : Replaced) {
    Old->removeDeadConstantUsers();
    if (!Old->use_empty())
      continue;
    // Debug info still refers to it.
    SmallVector<DIGlobalVariableExpression *, 1> Debug;
    Old->getDebugInfo(Debug);
    for (DIGlobalVariableExpression *Entry : Debug)
      New->addDebugInfo(Entry);
    Old->replaceAllUsesWith(New);
    Old->eraseFromParent();
  }
  return !Replaced.empty();
}

bool smemguard::mergeDynamicExterns(Module &M, ModuleAnalysisManager &AM,
                                    const Options &Opts) {
  bool Changed = respell(AM.getResult<SharedVariablesAnalysis>(M),
                         Opts.sizedExternMode(M));
  if (Changed)
    forgetAnalyses(M, AM);
  return merge(M, AM) || Changed;
}
