//===- Managers.h - Analysis managers for a module of our own ---*- C++ -*-===//

#ifndef SMEMGUARD_ANALYSIS_MANAGERS_H
#define SMEMGUARD_ANALYSIS_MANAGERS_H

#include "smemguard/Analysis/Analyses.h"
#include "llvm/Passes/PassBuilder.h"

namespace smemguard {

struct AnalysisManagers {
  explicit AnalysisManagers(llvm::PassBuilder &PB) {
    registerAnalyses(Modules);
    registerAnalyses(Functions);
    PB.registerLoopAnalyses(Loops);
    PB.registerFunctionAnalyses(Functions);
    PB.registerCGSCCAnalyses(SCCs);
    PB.registerModuleAnalyses(Modules);
    PB.crossRegisterProxies(Loops, Functions, SCCs, Modules);
  }

  llvm::LoopAnalysisManager Loops;
  llvm::FunctionAnalysisManager Functions;
  llvm::CGSCCAnalysisManager SCCs;
  llvm::ModuleAnalysisManager Modules;
};

} // namespace smemguard

#endif
