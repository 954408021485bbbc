//===- Plugin.cpp - Registration with clang and opt -----------------------===//

#include "smemguard/Analysis/AccessPrinter.h"
#include "smemguard/Support/Diagnostics.h"
#include "smemguard/Transforms/Passes.h"
#include "smemguard/Transforms/Report.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"
#include <dlfcn.h>

using namespace llvm;
using namespace smemguard;

/// Set while the pipeline without our passes is being built.
static thread_local bool BuildingStock = false;

static StockPipeline stockPipeline(PassBuilder &PB,
                                   std::optional<OptimizationLevel> Level) {
  SaveAndRestore Building(BuildingStock, true);
  return {
      PB.buildPerModuleDefaultPipeline(Level.value_or(OptimizationLevel::O3)),
      Level ? std::optional(Level->getSpeedupLevel()) : std::nullopt};
}

static bool parsePass(PassBuilder &PB, StringRef Text, ModulePassManager &PM) {
  if (Text == "print<smemguard>") {
    PM.addPass(ReportPrinterPass(errs()));
    return true;
  }
  if (Text == "print<smemguard-accesses>") {
    PM.addPass(AccessPrinterPass(errs()));
    return true;
  }
  auto [Name, Parameters] = Text.split('<');
  std::optional<Stage> S = stageNamed(Name);
  if (!S || (Name != Text && !Parameters.consume_back(">")))
    return false;
  Expected<Options> Opts = Options::parse(Parameters);
  if (!Opts)
    reportFatalUsageError(Opts.takeError());
  PM.addPass(
      SmemGuardPass(*S, std::move(*Opts), stockPipeline(PB, std::nullopt)));
  return true;
}

static void registerPasses(PassBuilder &PB) {
  PB.registerPipelineParsingCallback(
      [&PB](StringRef Text, ModulePassManager &PM, auto) {
        return parsePass(PB, Text, PM);
      });
  auto Adding = [&PB](Stage S) {
    return [&PB, S](ModulePassManager &PM, OptimizationLevel Level, auto...) {
      if (BuildingStock)
        return;
      Options Opts = Options::fromCommandLine();
      bool Measures = Opts.checksBounds() && S != Stage::Final;
      PM.addPass(SmemGuardPass(
          S, Opts, Measures ? stockPipeline(PB, Level) : StockPipeline()));
    };
  };
  PB.registerPipelineStartEPCallback(Adding(Stage::Early));
  PB.registerOptimizerEarlyEPCallback(Adding(Stage::Late));
  PB.registerOptimizerLastEPCallback(Adding(Stage::Final));
}

/// The frontend refers to Clang's symbols, so opt could not load a plugin that
/// held it. It lies beside the plugin, and registers itself when loaded.
static void loadFrontend() {
  Dl_info Self;
  if (!dlsym(RTLD_DEFAULT, "_ZTVN5clang15PluginASTActionE") ||
      !dladdr(reinterpret_cast<void *>(&loadFrontend), &Self))
    return;
  SmallString<256> Path;
  if (sys::fs::real_path(Self.dli_fname, Path))
    Path = Self.dli_fname;
  sys::path::remove_filename(Path);
  sys::path::append(Path, "SmemGuardFrontend.so");
  if (!dlopen(Path.c_str(), RTLD_LAZY))
    stopCompiling(Twine("SmemGuard.so needs SmemGuardFrontend.so beside it: ") +
                  dlerror());
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  loadFrontend();
  return {LLVM_PLUGIN_API_VERSION, "SmemGuard", SMEMGUARD_VERSION,
          registerPasses};
}
