//===- Analyses.cpp - The analyses that LLVM's managers cache -------------===//

#include "smemguard/Analysis/Analyses.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;
using namespace smemguard;

SharedVariables SharedVariablesAnalysis::run(Module &M,
                                             ModuleAnalysisManager &) {
  return SharedVariables(M);
}

Reachability ReachabilityAnalysis::run(Module &M, ModuleAnalysisManager &AM) {
  return Reachability(M, AM.getResult<SharedVariablesAnalysis>(M));
}

static std::unique_ptr<Origins>
findOrigins(Module &M, ModuleAnalysisManager &AM, Origins::Depth Into) {
  return std::make_unique<Origins>(M, AM.getResult<SharedVariablesAnalysis>(M),
                                   AM.getResult<ReachabilityAnalysis>(M), Into);
}

std::unique_ptr<Origins> OriginsAnalysis::run(Module &M,
                                              ModuleAnalysisManager &AM) {
  return findOrigins(M, AM, Origins::Depth::AllObjects);
}

std::unique_ptr<Origins> LocalOriginsAnalysis::run(Module &M,
                                                   ModuleAnalysisManager &AM) {
  return findOrigins(M, AM, Origins::Depth::LocalSlots);
}

ProofContext ProofAnalysis::run(Function &F, FunctionAnalysisManager &AM) {
  return ProofContext(F, AM.getResult<DominatorTreeAnalysis>(F),
                      AM.getResult<LoopAnalysis>(F));
}

template <typename Unit> static void registerFor(AnalysisManager<Unit> &AM) {
#define SMEMGUARD_ANALYSIS(Name, Of, Type)                                     \
  if constexpr (std::is_same_v<Unit, Of>)                                      \
    AM.registerPass([] { return Name(); });
#include "smemguard/Analysis/Analyses.def"
}

void smemguard::registerAnalyses(ModuleAnalysisManager &AM) { registerFor(AM); }
void smemguard::registerAnalyses(FunctionAnalysisManager &AM) {
  registerFor(AM);
}
