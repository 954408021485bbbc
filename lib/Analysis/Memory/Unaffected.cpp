//===- Unaffected.cpp - Kernels that cannot reach shared memory -----------===//

#include "smemguard/Analysis/Analyses.h"
#include "smemguard/Analysis/Memory/Accesses.h"
#include "smemguard/Analysis/Memory/Reachability.h"
#include "smemguard/IR/Unit.h"
#include "smemguard/Support/Target.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

/// Whether \p I may get at shared memory without naming a variable.
static bool reachesUnnamed(Instruction &I) {
  if (any_of(accessesOf(I),
             [](const Access &A) { return A.Form != AddressForm::Generic; }))
    return true;
  auto *Call = dyn_cast<CallBase>(&I);
  return Call && callsOtherUnit(*Call) &&
         !Call->onlyAccessesInaccessibleMemOrArgMem();
}

FunctionSet UnaffectedAnalysis::run(Module &M, ModuleAnalysisManager &AM) {
  const Reachability &Graph = AM.getResult<ReachabilityAnalysis>(M);
  DenseSet<const Function *> Unnamed;
  for (Function &F : M)
    if (any_of(instructions(F), reachesUnnamed))
      Unnamed.insert(&F);

  SmallVector<Reach> Candidates;
  bool PointersAreChecked = !isWholeProgram(M);
  for (Function *Kernel : Graph.kernels()) {
    Reach R = Graph.from(*Kernel);
    if (R.Variables.empty() &&
        none_of(R.Functions, [&](Function *F) { return Unnamed.contains(F); }))
      Candidates.push_back(std::move(R));
    else
      PointersAreChecked |= R.CallsIndirectly;
  }
  FunctionSet Found;
  for (const Reach &R : Candidates)
    if (!R.CallsIndirectly || !PointersAreChecked)
      Found.insert_range(R.Functions);
  return Found;
}
