//===- Collect.cpp - Gather the report from a copy of the module ----------===//

#include "smemguard/Analysis/Analyses.h"
#include "smemguard/Analysis/Managers.h"
#include "smemguard/Analysis/Memory/StaticLayout.h"
#include "smemguard/Checkers/Need.h"
#include "smemguard/IR/LaunchNeed.h"
#include "smemguard/Passes/Passes.h"
#include "smemguard/Passes/Steps.h"
#include "smemguard/Report/Report.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace smemguard;
using Variable = KernelReport::Variable;

static void addExterns(KernelReport &Kernel, const Function &F,
                       ArrayRef<const SharedVariable *> Reached) {
  std::vector<Place> Places = recordedPlaces(F);
  // Once there are places, the symbol that holds them is no array of the
  // user's.
  if (Places.empty())
    for (const SharedVariable *Var : Reached)
      if (Var->K == SharedVariable::Dynamic)
        Places.push_back(Place::of(asDeclaredIn(F, *Var)));
  uint64_t End = 0;
  for (const Place &P : Places) {
    Kernel.Variables.push_back(
        {P, Variable::Dynamic, P.Offset - std::min(End, P.Offset)});
    Kernel.HasUnsized |= !P.Size;
    End = P.Offset + P.Size;
  }
  for (const SharedVariable *Var : Reached)
    if (Var->K == SharedVariable::SizedExtern && !Var->Placed)
      Kernel.Variables.push_back(
          {Place::of(asDeclaredIn(F, *Var)), Variable::External, 0});
}

static std::vector<KernelReport> describeLayouts(Module &M,
                                                 ModuleAnalysisManager &AM) {
  const SharedVariables &Vars = AM.getResult<SharedVariablesAnalysis>(M);
  const Reachability &Calls = AM.getResult<ReachabilityAnalysis>(M);
  StaticLayouts Layouts(M, Vars, Calls);
  std::vector<KernelReport> Kernels;
  for (Function *F : Calls.kernels()) {
    KernelReport &Kernel = Kernels.emplace_back();
    Kernel.Name = sourceName(*F);
    Kernel.Symbol = F->getName();
    Kernel.Loc = locate(*F);
    Kernel.Arch = architectureOf(*F);
    Reach R = Calls.from(*F);
    StaticLayout Layout = Layouts.of(R.Variables);
    Kernel.StaticBytes = Layout.Bytes;
    for (const StaticLayout::Slot &Slot : Layout.Slots) {
      Kernel.Variables.push_back(
          {Place::of(*Slot.Var), Variable::Static, Slot.Padding});
      Kernel.Variables.back().Offset = Slot.Offset;
    }
    addExterns(Kernel, *F, R.Variables);
    if (std::optional<abi::Need> Need = launchNeed(*F))
      Kernel.DynamicBytes = Need->Bytes;
  }
  return Kernels;
}

static void addCoverage(MutableArrayRef<KernelReport> Kernels, Module &M,
                        ModuleAnalysisManager &AM) {
  const Reachability &Calls = AM.getResult<ReachabilityAnalysis>(M);
  for (auto [Kernel, Entry] : zip_equal(Kernels, Calls.kernels()))
    for (Function *F : Calls.from(*Entry).Functions)
      if (std::optional<Coverage> C = recordedCoverage(*F)) {
        Kernel.Accesses.Proved += C->Proved;
        Kernel.Accesses.CheckedAtEntry += C->CheckedAtEntry;
        Kernel.Accesses.CheckedInPlace += C->CheckedInPlace;
        append_range(Kernel.Accesses.Unchecked, C->Unchecked);
        append_range(Kernel.Accesses.Parts, C->Parts);
      }
}

/// \p M is as it was given. Once it has checks or places, its accesses are no
/// longer those of the source.
static void addFormulas(MutableArrayRef<KernelReport> Kernels,
                        const Module &M) {
  NeedFinder Needs(M);
  for (KernelReport &Kernel : Kernels) {
    const Function *F = M.getFunction(Kernel.Symbol);
    if (!Kernel.HasUnsized || !F || isChecked(M) || launchNeed(*F))
      continue;
    const DynamicNeed &Need = Needs.of(*F);
    if (!Need.Bytes)
      continue;
    Kernel.Formula = describe(Need.Terms, Need.Bytes);
    Kernel.FormulaIsComplete = Need.Complete;
  }
}

std::vector<KernelReport>
smemguard::reportKernels(const Module &M, Options Opts, bool Optimise) {
  if (!isDeviceModule(M))
    return {};
  std::unique_ptr<Module> Copy = CloneModule(M);
  PassBuilder PB;
  AnalysisManagers Managers(PB);
  ModuleAnalysisManager &AM = Managers.Modules;
  Opts.Registers = RegisterMode::None;
  if (importFacts(*Copy, AM))
    forgetAnalyses(*Copy, AM);
  std::unique_ptr<Module> Given = CloneModule(*Copy);
  if (Optimise) {
    expandAddressTables(*Copy, Opts);
    markParts(*Copy, AM, Opts);
    forgetAnalyses(*Copy, AM);
    PB.buildPerModuleDefaultPipeline(OptimizationLevel::O2).run(*Copy, AM);
    forgetAnalyses(*Copy, AM);
  }
  // The layout is taken first, as checking may tidy unused variables away.
  LowerExternPass(Opts).run(*Copy, AM);
  std::vector<KernelReport> Kernels = describeLayouts(*Copy, AM);
  addFormulas(Kernels, *Given);
  if (any_of(*Copy, [](Function &F) {
        return isKernel(F) && !F.isDeclaration() && !recordedCoverage(F);
      }))
    BoundsPass(Opts).run(*Copy, AM);
  addCoverage(Kernels, *Copy, AM);
  return Kernels;
}

PreservedAnalyses ReportPrinterPass::run(Module &M, ModuleAnalysisManager &) {
  if (isDeviceModule(M))
    printReport(reportKernels(M, Options::fromCommandLine()), OS);
  return PreservedAnalyses::all();
}
