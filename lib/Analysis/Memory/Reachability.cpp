//===- Reachability.cpp - Which kernel reaches what -----------------------===//

#include "smemguard/Analysis/Memory/Reachability.h"
#include "smemguard/Analysis/Sync/Sync.h"
#include "smemguard/IR/SourceLoc.h"
#include "smemguard/Support/Target.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

bool smemguard::usesWarpgroups(const Function &F) {
  return any_of(instructions(F), [](const Instruction &I) {
    return anySync(I, Sync::Starts, Sync::Multiply);
  });
}

bool smemguard::usesWarpgroups(const Reach &R) {
  return any_of(R.Functions,
                [](const Function *F) { return usesWarpgroups(*F); });
}

Reachability::Reachability(Module &M, const SharedVariables &Vars) {
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    if (isKernel(F) && !isOurs(F))
      Kernels.push_back(&F);
    if (!isKernel(F) && F.hasAddressTaken(nullptr, /*IgnoreCallbackUses=*/false,
                                          /*IgnoreAssumeLikeCalls=*/true,
                                          /*IgnoreLLVMUsed=*/true,
                                          /*IgnoreARCAttachedCall=*/false,
                                          /*IgnoreCastedDirectCall=*/true))
      AddressTaken.push_back(&F);

    Node &N = Nodes[&F];
    SmallPtrSet<const Constant *, 16> Seen;
    SmallVector<const Value *> Work;
    for (Instruction &I : instructions(F)) {
      if (auto *Call = dyn_cast<CallBase>(&I); Call && !Call->isInlineAsm()) {
        auto *Callee = dyn_cast<Function>(
            Call->getCalledOperand()->stripPointerCastsAndAliases());
        if (!Callee)
          N.CallsIndirectly = true;
        else if (!Callee->isDeclaration())
          N.Callees.insert(Callee);
      }
      if (const SharedVariable *Place = Vars.lookup(&I)) {
        N.Variables.insert(Place);
        continue;
      }
      append_range(Work, I.operand_values());
      while (!Work.empty()) {
        auto *C = dyn_cast<Constant>(Work.pop_back_val());
        if (!C || isa<ConstantData>(C) || !Seen.insert(C).second)
          continue;
        if (const SharedVariable *Var = Vars.lookup(C))
          N.Variables.insert(Var);
        else if (!isa<GlobalObject>(C))
          append_range(Work, C->operand_values());
      }
    }
  }
}

ArrayRef<const SharedVariable *>
Reachability::namedIn(const Function &F) const {
  auto It = Nodes.find(&F);
  if (It == Nodes.end())
    return {};
  return It->second.Variables.getArrayRef();
}

ArrayRef<Function *> Reachability::calledIn(const Function &F) const {
  auto It = Nodes.find(&F);
  if (It == Nodes.end())
    return {};
  return It->second.Callees.getArrayRef();
}

bool Reachability::callsIndirectly(const Function &F) const {
  auto It = Nodes.find(&F);
  return It != Nodes.end() && It->second.CallsIndirectly;
}

Reach Reachability::from(Function &F) const {
  Reach R;
  R.Functions.insert(&F);
  for (unsigned I = 0; I != R.Functions.size(); ++I) {
    auto It = Nodes.find(R.Functions[I]);
    if (It == Nodes.end())
      continue;
    const Node &N = It->second;
    R.Functions.insert_range(N.Callees);
    append_range(R.Variables, N.Variables);
    if (N.CallsIndirectly && !std::exchange(R.CallsIndirectly, true))
      R.Functions.insert_range(AddressTaken);
  }
  sort(R.Variables, [](auto *A, auto *B) { return A->Id < B->Id; });
  R.Variables.erase(unique(R.Variables), R.Variables.end());
  return R;
}

DenseSet<const Function *> smemguard::recursiveFunctions(Module &M) {
  DenseSet<const Function *> Found;
  CallGraph Graph(M);
  for (auto Cycle = scc_begin(&Graph); !Cycle.isAtEnd(); ++Cycle)
    if (Cycle.hasCycle())
      for (const CallGraphNode *Node : *Cycle)
        Found.insert(Node->getFunction());
  return Found;
}
