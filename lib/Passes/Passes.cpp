//===- Passes.cpp - The passes, as sequences of steps ---------------------===//
//
// Inside an optimising pipeline the checks go in late, after inlining has shown
// where pointers come from, so the code around them is what the stock compiler
// makes. Sized externs then stay separate variables until the checks go in.
//
// The passes may run in any order. EarlyPass notes that checks are pending, and
// the next pass that can insert them does, whatever its own options.
//
//===----------------------------------------------------------------------===//

#include "smemguard/Passes/Passes.h"
#include "smemguard/Analysis/Analyses.h"
#include "smemguard/IR/Names.h"
#include "smemguard/IR/SourceFacts.h"
#include "smemguard/IR/Unit.h"
#include "smemguard/Passes/Steps.h"
#include "smemguard/Support/Debug.h"
#include "smemguard/Support/Target.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

namespace {

/// One pass over one module. Analyses are dropped after each step that changes
/// it, and are shared by the steps in between.
struct Steps {
  Steps(Module &M, ModuleAnalysisManager &AM, Options Opts,
        StockPipeline &Stock)
      : M(M), AM(AM), Opts(std::move(Opts)), Stock(Stock) {
    did(repairRelocatable(M));
    did(importFacts(M, AM));
  }

  void did(bool Change) {
    if (Change)
      forgetAnalyses(M, AM);
    Changed |= Change;
  }
  /// Undoes what EarlyPass did to protect accesses, and returns whether it had
  /// left checks pending.
  bool resume() {
    bool WerePending = takePending(M, Opts);
    did(releaseAccesses(M, AM) || WerePending);
    return WerePending;
  }
  void prepareChecks() {
    did(measureRegisters(M, AM, Opts, Stock));
    did(separateKernels(M, AM));
    did(markSubscripts(M, AM, Opts));
    did(markParts(M, AM, Opts));
  }
  void check() {
    did(instrument(M, AM, Opts));
    did(unmarkParts(M));
  }
  void placeAndCheck() {
    did(measureRegisters(M, AM, Opts, Stock));
    did(placeSizedExterns(M, AM, Opts));
    check();
    dropTrackedLocations();
  }
  /// For when no more optimisation is known to follow.
  void finishChecks() {
    did(keepContractions(M));
    did(addSecondNames(M));
  }
  void dropTrackedLocations() {
    did(hasFlag(M, UnitFlag::TrackedLocations) && StripDebugInfo(M));
  }
  PreservedAnalyses finishHost() {
    did(adaptLaunches(M, Opts));
    dropTrackedLocations();
    return finish();
  }
  PreservedAnalyses finish() const {
    printStatistics();
    return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }

  Module &M;
  ModuleAnalysisManager &AM;
  Options Opts;
  StockPipeline &Stock;
  bool Changed = false;
};

} // namespace

PreservedAnalyses SmemGuardPass::run(Module &M, ModuleAnalysisManager &AM) {
  Steps S(M, AM, Opts, Stock);
  if (!isDeviceModule(M))
    return S.finishHost();
  S.resume();
  S.did(expandAddressTables(M, S.Opts));
  verifyShared(M, AM, S.Opts);
  verifyFinal(M, AM, S.Opts);
  S.did(dropFacts(M));
  S.did(mergeDynamicExterns(M, AM, S.Opts));
  if (S.Opts.checksBounds()) {
    S.prepareChecks();
    S.placeAndCheck();
  } else {
    S.did(placeSizedExterns(M, AM, S.Opts));
    S.dropTrackedLocations();
  }
  S.finishChecks();
  return S.finish();
}

PreservedAnalyses VerifyPass::run(Module &M, ModuleAnalysisManager &AM) {
  Steps S(M, AM, Opts, Stock);
  if (isDeviceModule(M)) {
    verifyShared(M, AM, Opts);
    verifyFinal(M, AM, Opts);
  }
  return S.finish();
}

PreservedAnalyses LowerExternPass::run(Module &M, ModuleAnalysisManager &AM) {
  Steps S(M, AM, Opts, Stock);
  if (isDeviceModule(M)) {
    S.did(expandAddressTables(M, S.Opts));
    S.did(mergeDynamicExterns(M, AM, Opts));
    S.did(placeSizedExterns(M, AM, Opts));
  } else {
    S.did(adaptLaunches(M, Opts));
  }
  return S.finish();
}

PreservedAnalyses BoundsPass::run(Module &M, ModuleAnalysisManager &AM) {
  Steps S(M, AM, Opts, Stock);
  if (!isDeviceModule(M))
    return S.finish();
  if (S.resume())
    S.did(placeSizedExterns(M, AM, S.Opts));
  S.prepareChecks();
  S.check();
  S.finishChecks();
  return S.finish();
}

PreservedAnalyses EarlyPass::run(Module &M, ModuleAnalysisManager &AM) {
  Steps S(M, AM, Opts, Stock);
  if (!isDeviceModule(M))
    return S.finishHost();
  S.did(expandAddressTables(M, S.Opts));
  verifyShared(M, AM, Opts);
  S.did(mergeDynamicExterns(M, AM, Opts));
  if (Opts.checksBounds()) {
    S.prepareChecks();
    S.did(protectAccesses(M, AM, Opts));
  } else {
    S.did(placeSizedExterns(M, AM, Opts));
    S.dropTrackedLocations();
  }
  return S.finish();
}

PreservedAnalyses LatePass::run(Module &M, ModuleAnalysisManager &AM) {
  Steps S(M, AM, Opts, Stock);
  if (!isDeviceModule(M))
    return S.finish();
  if (!S.resume() && Opts.checksBounds()) {
    S.did(expandAddressTables(M, S.Opts));
    S.did(mergeDynamicExterns(M, AM, Opts));
  }
  if (S.Opts.checksBounds())
    S.placeAndCheck();
  // Clang goes on to FinalPass, and so optimises each kernel only once.
  if (!Stock.Level)
    S.finishChecks();
  return S.finish();
}

PreservedAnalyses FinalPass::run(Module &M, ModuleAnalysisManager &AM) {
  Steps S(M, AM, Opts, Stock);
  if (!isDeviceModule(M))
    return S.finish();
  if (S.resume())
    S.placeAndCheck();
  verifyFinal(M, AM, S.Opts);
  S.did(dropFacts(M));
  S.did(overlapLoads(M));
  S.did(detachSecondBodies(M));
  S.did(loadBeforeReports(M));
  S.finishChecks();
  return S.finish();
}

PreservedAnalyses AliasPass::run(Function &F, FunctionAnalysisManager &) {
  return F.getParent()->getNamedMetadata(names::Pending) && noteUnaliased(F)
             ? PreservedAnalyses::allInSet<CFGAnalyses>()
             : PreservedAnalyses::all();
}
