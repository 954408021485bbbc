//===- Verify.cpp - Runs the compile-time checks --------------------------===//

#include "Verifier.h"
#include "smemguard/Passes/Steps.h"
#include "smemguard/Support/Debug.h"
#include "smemguard/Support/Target.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

#define DEBUG_TYPE "verify"

using namespace llvm;
using namespace smemguard;

STATISTIC(NumLaunches, "Launches that are checked against their kernels");

/// Kernels share an allowance that grows as the compiler's own work does: a
/// fixed part for the toolkit's headers, and a part for each instruction.
static constexpr uint64_t UnitSteps = 120000, StepsPerInstruction = 3,
                          MaxThreadSteps = 20000;
/// The same for the checks that go kernel by kernel until their steps are
/// spent.
static constexpr uint64_t UnitFormulaSteps = 30000, UnitTraceSteps = 80000,
                          UnitSuspectSteps = 1000000;
/// How many times as much -smemguard-thorough spends.
static constexpr uint64_t ThoroughTimes = 40;
static constexpr unsigned MaxInstances = 3;

SmallVector<const SharedVariable *, 2>
Root::variables(SharedVariable::Kind K) const {
  return to_vector<2>(make_filter_range(
      Reached.Variables, [K](const SharedVariable *V) { return V->K == K; }));
}

Thread smemguard::firstThread(const LaunchFact *Launch) {
  Thread T{{0, 0, 0}, {0, 0, 0}};
  if (Launch) {
    T.BlockDim = Launch->Block;
    T.GridDim = Launch->Grid;
    T.Arguments = Launch->Arguments;
  }
  return T;
}

Verifier::Verifier(Module &M, ModuleAnalysisManager &AM, const Options &Opts,
                   Diagnostics &Diags, SourceFacts Facts)
    : M(M), Opts(Opts), Diags(Diags), Source(std::move(Facts)),
      Vars(AM.getResult<SharedVariablesAnalysis>(M)),
      Calls(AM.getResult<ReachabilityAnalysis>(M)),
      Threads(Vars, functionAnalyses(M, AM)), Needs(M) {
  for (const VariableFact &Fact : Source.Shared)
    Declarations[Fact.Symbol].push_back(&Fact);
  findRoots();
  uint64_t Sharers = count_if(
      Roots, [](const Root &R) { return !R.Reached.Variables.empty(); });
  uint64_t Size = M.getInstructionCount(),
           Times = Opts.Thorough ? ThoroughTimes : 1;
  ThreadSteps = std::min(MaxThreadSteps * (Opts.Thorough ? 2 : 1),
                         (Opts.Thorough ? 8 : 1) *
                             (UnitSteps + StepsPerInstruction * Size) /
                             std::max<uint64_t>(Sharers, 1));
  FormulaSteps = Times * (UnitFormulaSteps + (Opts.Thorough ? Size / 4 : 0));
  TraceSteps = Times * (UnitTraceSteps + (Opts.Thorough ? Size / 2 : 0));
  SuspectSteps = UnitSuspectSteps * (Opts.Thorough ? 8 : 1);
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && (Call->isInlineAsm() || Call->getIntrinsicID()) &&
          (Threads.effectsOf(I) & Waits))
        WithBarrier.insert(&F);
}

bool Verifier::hasBarrier(const Root &R) const {
  return any_of(R.Reached.Functions,
                [&](const Function *F) { return WithBarrier.contains(F); });
}

bool Verifier::isWorthAnother(Check C, const SourceLoc &Loc) {
  return Opts.Thorough || !Loc || ++Instances[{C, Loc.str()}] <= MaxInstances;
}

/// Leaves out what lies wholly in system headers, where no finding would show.
void Verifier::findRoots() {
  StringMap<SmallVector<const LaunchFact *, 2>> Launches;
  for (const LaunchFact &Launch : Source.Launches)
    Launches[Launch.Kernel].push_back(&Launch);
  for (Function &F : M) {
    if (F.isDeclaration() || !(isKernel(F) || F.use_empty()))
      continue;
    auto Own = Launches.lookup(sourceSymbol(F));
    if (!Own.empty() || !F.getSubprogram() || isUserFile(M, locate(F).File))
      Roots.push_back({F, Calls.from(F), Own});
  }
}

ArrayRef<const VariableFact *>
Verifier::declarationsOf(const SharedVariable &Var) const {
  auto It = Declarations.find(Var.Global->getName());
  if (It == Declarations.end())
    return {};
  return It->second;
}

bool Verifier::keepsExterns() const {
  return Opts.sizedExternMode(M) == SizedExternMode::Keep;
}

void Verifier::checkUses() {
  checkDeclarations(*this);
  checkNeverRead(*this);
  checkUnsharedArrays(*this);
  for (const Root &R : Roots) {
    NumLaunches += R.Launches.size();
    LLVM_DEBUG(dbgs() << R.F.getName() << ": " << R.Launches.size()
                      << " launches, " << ThreadSteps << " steps a thread\n");
    checkAliasing(*this, R);
    // A place is reported once. A formula says more than numbers do, but where
    // all is constant the numbers come with the thread that shows them.
    std::vector<Finding> Short = checkFormulas(*this, R);
    checkAccesses(*this, R);
    for (const Finding &F : Short)
      Diags.report(F);
  }
  checkLaunchLimits(*this);
  checkThreads(*this);
}

void smemguard::verifyShared(Module &M, ModuleAnalysisManager &AM,
                             const Options &Opts) {
  Diagnostics Diags(M, Opts);
  Verifier V(M, AM, Opts, Diags, keptFacts(M));
  checkLegality(V);
  if (Diags.hasErrors())
    Diags.finish(/*CanGoOn=*/false);
  V.checkUses();
  Diags.finish();
}

void smemguard::verifyFinal(Module &M, ModuleAnalysisManager &AM,
                            const Options &Opts) {
  const SharedVariables &Vars = AM.getResult<SharedVariablesAnalysis>(M);
  if (Vars.empty())
    return;
  Diagnostics Diags(M, Opts);
  for (const GlobalVariable &GV : M.globals())
    if (GV.isDiscardableIfUnused())
      checkInitializer(GV, Vars, Diags);
  bool BackendCanGoOn = !Diags.hasErrors();
  checkStaticSize(M, AM, Diags);
  Diags.finish(BackendCanGoOn);
}
