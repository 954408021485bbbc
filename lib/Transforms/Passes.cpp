//===- Passes.cpp - The passes, as sequences of steps ---------------------===//
//
// Inside an optimising pipeline the checks go in late, after inlining has shown
// where pointers come from, so the code around them is what the stock compiler
// makes. Sized externs then stay separate variables until the checks go in.
//
//===----------------------------------------------------------------------===//

#include "smemguard/Transforms/Passes.h"
#include "smemguard/Support/Target.h"
#include "smemguard/Support/Unit.h"
#include "smemguard/Transforms/Steps.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

/// In the order of Stage.
static constexpr StringLiteral StageNames[] = {
    "smemguard",        "smemguard-verify", "smemguard-lower-extern",
    "smemguard-bounds", "smemguard-early",  "smemguard-late",
    "smemguard-final"};

std::optional<Stage> smemguard::stageNamed(StringRef Name) {
  const auto *It = find(StageNames, Name);
  if (It == std::end(StageNames))
    return std::nullopt;
  return static_cast<Stage>(It - StageNames);
}

void SmemGuardPass::printPipeline(raw_ostream &OS,
                                  function_ref<StringRef(StringRef)>) {
  OS << StageNames[static_cast<unsigned>(S)];
  Opts.print(OS);
}

static bool dropTrackedLocations(Module &M) {
  return hasFlag(M, UnitFlag::TrackedLocations) && StripDebugInfo(M);
}

PreservedAnalyses SmemGuardPass::run(Module &M, ModuleAnalysisManager &AM) {
  bool Changed = false;
  auto Did = [&](bool Change) {
    if (Change)
      AM.invalidate(M, PreservedAnalyses::none());
    Changed |= Change;
  };
  auto In = [&](auto... Stages) { return ((S == Stages) || ...); };
  bool Bounds = Opts.checksBounds() || S == Stage::Bounds;
  // The stage of an optimising pipeline in which the last steps run.
  Stage Last = Bounds ? Stage::Late : Stage::Early;

  Did(importFacts(M));
  if (isDeviceModule(M)) {
    if (In(Stage::All, Stage::LowerExtern, Stage::Early))
      Did(expandAddressTables(M));
    if (In(Stage::All, Stage::Verify, Stage::Early))
      verifyShared(M, Opts);
    if (In(Stage::All, Stage::Verify, Stage::Final))
      verifyFinal(M, Opts);
    if (In(Stage::All, Stage::LowerExtern, Stage::Early))
      Did(mergeDynamicExterns(M, Opts));
    if (Bounds && In(Stage::All, Stage::Bounds, Stage::Early)) {
      Did(measureRegisters(M, Opts, Stock));
      Did(separateKernels(M));
      Did(markSubscripts(M, Opts));
    }
    if (Bounds && In(Stage::Early))
      Did(protectAccesses(M, AM, Opts));
    if (Bounds && In(Stage::Late)) {
      Did(releaseAccesses(M, AM));
      Did(measureRegisters(M, Opts, Stock));
    }
    if (In(Stage::All, Stage::LowerExtern, Last))
      Did(placeSizedExterns(M, Opts));
    if (Bounds && In(Stage::All, Stage::Bounds, Stage::Late))
      Did(insertChecks(M, AM, Opts));
    if (In(Stage::All, Stage::Bounds, Stage::Final) ||
        (In(Stage::Late) && !Stock.Level))
      Did(addRoomyNames(M));
  } else {
    Last = Stage::Early;
    if (In(Stage::All, Stage::LowerExtern, Last))
      Did(adaptLaunches(M, Opts));
  }
  if (In(Stage::All, Last))
    Did(dropTrackedLocations(M));
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}
