//===- Plugin.cpp - Registration with clang and opt -----------------------===//

#include "smemguard/Analysis/Analyses.h"
#include "smemguard/Analysis/Printers.h"
#include "smemguard/Passes/Passes.h"
#include "smemguard/Report/Report.h"
#include "smemguard/Support/Diagnostics.h"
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

static Options parseOptions(StringRef Parameters) {
  Expected<Options> Opts = Options::parse(Parameters);
  if (!Opts)
    reportFatalUsageError(Opts.takeError());
  return std::move(*Opts);
}

static bool parsePass(PassBuilder &PB, StringRef Text, ModulePassManager &PM) {
  if (Text == "print<smemguard>") {
    PM.addPass(ReportPrinterPass(errs()));
    return true;
  }
  if (std::optional<PrinterPass> Printer = PrinterPass::named(Text, errs())) {
    PM.addPass(PrinterPass(*Printer));
    return true;
  }
  auto [Name, Parameters] = Text.split('<');
  if (Name != Text && !Parameters.consume_back(">"))
    return false;
#define SMEMGUARD_PASS(Spelling, Class)                                        \
  if (Name == (Spelling)) {                                                    \
    PM.addPass(                                                                \
        Class(parseOptions(Parameters), stockPipeline(PB, std::nullopt)));     \
    return true;                                                               \
  }
#include "smemguard/Passes/Passes.def"
  return false;
}

/// Adds \p Pass at one of the extension points of Clang's pipeline.
template <typename Pass> static auto adding(PassBuilder &PB) {
  return [&PB](ModulePassManager &PM, OptimizationLevel Level, auto...) {
    if (BuildingStock)
      return;
    Options Opts = Options::fromCommandLine();
    PM.addPass(Pass(Opts, Opts.checksBounds() ? stockPipeline(PB, Level)
                                              : StockPipeline()));
  };
}

static void registerPasses(PassBuilder &PB) {
  PB.registerAnalysisRegistrationCallback(
      [](ModuleAnalysisManager &AM) { registerAnalyses(AM); });
  PB.registerAnalysisRegistrationCallback(
      [](FunctionAnalysisManager &AM) { registerAnalyses(AM); });
  PB.registerPipelineParsingCallback(
      [&PB](StringRef Text, ModulePassManager &PM, auto) {
        return parsePass(PB, Text, PM);
      });
  PB.registerPipelineStartEPCallback(adding<EarlyPass>(PB));
  PB.registerPeepholeEPCallback([](FunctionPassManager &PM, OptimizationLevel) {
    if (!BuildingStock && Options::fromCommandLine().checksBounds())
      PM.addPass(AliasPass());
  });
  PB.registerOptimizerEarlyEPCallback(adding<LatePass>(PB));
  PB.registerOptimizerLastEPCallback(adding<FinalPass>(PB));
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
