//===- Findings.cpp - The verifier, for a tool ----------------------------===//

#include "smemguard/Checkers/Findings.h"
#include "Verifier.h"
#include "smemguard/Analysis/Managers.h"
#include "smemguard/Passes/Steps.h"

using namespace llvm;
using namespace smemguard;

SourceFacts smemguard::readFacts(Module &M) {
  PassBuilder PB;
  AnalysisManagers Managers(PB);
  importFacts(M, Managers.Modules);
  return keptFacts(M);
}

std::vector<Finding> smemguard::collectFindings(Module &M, const Options &Opts,
                                                ArrayRef<LaunchFact> Foreign,
                                                StringRef Folder) {
  SourceFacts Source = readFacts(M);
  expandAddressTables(M, Opts);
  for (const LaunchFact &Launch : Foreign) {
    addUserFile(M, Launch.Loc.File);
    // Either unit may opt in.
    Source.Launches.emplace_back(Launch).OptIn.reset();
  }
  PassBuilder PB;
  AnalysisManagers Managers(PB);
  ModuleAnalysisManager &AM = Managers.Modules;
  std::vector<Finding> Found;
  Diagnostics Diags(M, Opts);
  Diags.collectIn(Found, Folder);
  {
    Verifier V(M, AM, Opts, Diags, std::move(Source));
    checkLegality(V);
    if (!Found.empty())
      return Found;
    V.checkUses();
  }

  // The optimiser may yet remove an array, so it is run where that matters.
  std::vector<Finding> Early;
  Diagnostics Unoptimised(M, Opts);
  Unoptimised.collectIn(Early, Folder);
  checkStaticSize(M, AM, Unoptimised);
  if (!Early.empty()) {
    PB.buildPerModuleDefaultPipeline(OptimizationLevel::O2).run(M, AM);
    forgetAnalyses(M, AM);
    checkStaticSize(M, AM, Diags);
  }
  return Found;
}
