//===- Plugin.cpp - Registration with clang and opt -----------------------===//

#include "smemguard/Transforms/Passes.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;
using namespace smemguard;

static bool parsePass(StringRef Text, ModulePassManager &PM,
                      ArrayRef<PassBuilder::PipelineElement>) {
  auto [Name, Parameters] = Text.split('<');
  std::optional<Stage> S = stageNamed(Name);
  if (!S || (Name != Text && !Parameters.consume_back(">")))
    return false;
  Expected<Options> Opts = Options::parse(Parameters);
  if (!Opts)
    reportFatalUsageError(Opts.takeError());
  PM.addPass(SmemGuardPass(*S, std::move(*Opts)));
  return true;
}

static void registerPasses(PassBuilder &PB) {
  PB.registerPipelineParsingCallback(parsePass);
  PB.registerPipelineStartEPCallback(
      [](ModulePassManager &PM, OptimizationLevel) {
        PM.addPass(SmemGuardPass(Stage::Early, Options::fromCommandLine()));
      });
  PB.registerOptimizerEarlyEPCallback(
      [](ModulePassManager &PM, OptimizationLevel, ThinOrFullLTOPhase) {
        PM.addPass(SmemGuardPass(Stage::Late, Options::fromCommandLine()));
      });
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "SmemGuard", SMEMGUARD_VERSION,
          registerPasses};
}
