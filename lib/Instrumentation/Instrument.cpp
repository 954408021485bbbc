//===- Instrument.cpp - Runs the run-time checkers ------------------------===//

#include "Common/Checkers.h"
#include "Common/Exemptions.h"
#include "Prepare/Expose.h"
#include "Prepare/Markers.h"
#include "Prepare/Unread.h"
#include "Shadow/Shadow.h"
#include "smemguard/IR/Names.h"
#include "smemguard/Instrumentation/Registers.h"
#include "smemguard/Passes/Steps.h"
#include "smemguard/Support/Debug.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"

#define DEBUG_TYPE "instrument"

using namespace llvm;
using namespace smemguard;

STATISTIC(NumUnaffected, "Functions that cannot reach shared memory");
STATISTIC(NumUnchecked, "Accesses that cannot be checked, or opted out");

/// In the order that they run on each function.
static constexpr Checker *Checkers[] = {checkBounds};

bool smemguard::isChecked(const Module &M) {
  return M.getNamedMetadata(names::Checked);
}

/// A function that may now report is no longer known to return, or to leave
/// memory alone; nor are its callers.
static void forgetPurity(Function &F, SmallPtrSetImpl<Function *> &Done) {
  if (!Done.insert(&F).second)
    return;
  AttributeMask Promises;
  for (auto Kind : {Attribute::Memory, Attribute::WillReturn, Attribute::NoSync,
                    Attribute::Speculatable})
    Promises.addAttribute(Kind);
  F.removeFnAttrs(Promises);
  for (User *U : F.users())
    if (auto *Call = dyn_cast<CallBase>(U)) {
      Call->removeFnAttrs(Promises);
      forgetPurity(*Call->getFunction(), Done);
    }
}

/// A callee's provenance reaches into its callers, so all functions get their
/// sites before any is checked.
static std::vector<Subject> findSubjects(Module &M,
                                         const FunctionSet &Unaffected,
                                         const SharedVariables &Vars,
                                         ProvenanceBuilder &Tracker,
                                         const Exemptions &Exempt) {
  std::vector<Subject> Subjects;
  for (Function &F : M) {
    if (F.isDeclaration() || isOurs(F))
      continue;
    if (Unaffected.contains(&F)) {
      ++NumUnaffected;
      recordCoverage(F, {});
      continue;
    }
    OptimizationRemarkEmitter Remarks(&F, nullptr);
    Subject &Work = Subjects.emplace_back(Subject{&F});
    Work.Sites =
        collectSites(F, Vars, Tracker, Exempt, Work.Covered.Unchecked, Remarks);
    NumUnchecked += Work.Covered.Unchecked.size();
    LLVM_DEBUG(dbgs() << F.getName() << ": " << Work.Sites.size()
                      << " sites\n");
  }
  DenseSet<const Value *> FromBlockIndex = computedFromBlockIndex(M);
  for (Subject &Work : Subjects)
    for (Site &S : Work.Sites)
      S.FromBlockIndex = FromBlockIndex.contains(S.At.Offset);
  return Subjects;
}

bool smemguard::instrument(Module &M, ModuleAnalysisManager &AM,
                           const Options &Opts) {
  if (isChecked(M))
    return false;
  assert(!M.getNamedMetadata(names::Pending) && "accesses are still protected");
  M.getOrInsertNamedMetadata(names::Checked);
  FunctionSet Unaffected = exposeAddresses(M, AM);

  ProvenanceBuilder Tracker(M, AM.getResult<SharedVariablesAnalysis>(M),
                            *AM.getResult<OriginsAnalysis>(M));
  const SharedVariables &Vars = AM.getResult<SharedVariablesAnalysis>(M);
  Exemptions Exempt(M, Opts);
  Exempt.forget();
  std::vector<Subject> Subjects =
      findSubjects(M, Unaffected, Vars, Tracker, Exempt);
  // Carrying provenance has replaced functions.
  PreservedAnalyses Kept = PreservedAnalyses::all();
  Kept.abandon<ReachabilityAnalysis>();
  AM.invalidate(M, Kept);

  FaultReporter Reporter(M, AM);
  Instrumentation Unit{Vars, Opts, functionAnalyses(M, AM), Reporter};
  std::optional<ShadowChecker> Shadow;
  if (Opts.Races || Opts.Uninit)
    Shadow.emplace(M, AM, Subjects, Tracker.origins(), Exempt, Unit);
  SmallPtrSet<Function *, 16> Impure;
  for (Subject &Work : Subjects) {
    noteContractions(*Work.F);
    for (Checker *Check : Checkers) {
      if (!Work.Sites.empty() && Check(Work, Unit))
        forgetPurity(*Work.F, Impure);
      Unit.FAM.invalidate(*Work.F, PreservedAnalyses::none());
    }
    recordCoverage(*Work.F, Work.Covered);
  }
  SubscriptMarker::eraseAll(M);
  Tracker.eraseUnused();
  dropNeverRead(Vars);
  if (Shadow)
    Shadow->run();
  for (Subject &Work : Subjects)
    shortenFragmentAddresses(*Work.F);

  forgetAnalyses(M, AM);
  Reporter.finish(AM);
  forgetAnalyses(M, AM);
  limitRegisters(M, AM, Opts);
  assert(!verifyModule(M, &errs()) && "the checks have broken the module");
  return true;
}
