//===- Passes.h - The passes, as sequences of steps -------------*- C++ -*-===//

#ifndef SMEMGUARD_PASSES_PASSES_H
#define SMEMGUARD_PASSES_PASSES_H

#include "smemguard/Instrumentation/Registers.h"
#include "smemguard/Support/Options.h"

namespace smemguard {

#define SMEMGUARD_PASS(Name, Class)                                            \
  class Class : public llvm::PassInfoMixin<Class> {                            \
  public:                                                                      \
    explicit Class(Options Opts, StockPipeline Stock = StockPipeline())        \
        : Opts(std::move(Opts)), Stock(std::move(Stock)) {}                    \
    llvm::PreservedAnalyses run(llvm::Module &M,                               \
                                llvm::ModuleAnalysisManager &AM);              \
    void printPipeline(llvm::raw_ostream &OS,                                  \
                       llvm::function_ref<llvm::StringRef(llvm::StringRef)>) { \
      Opts.print(OS << (Name));                                                \
    }                                                                          \
    static bool isRequired() { return true; }                                  \
                                                                               \
  private:                                                                     \
    Options Opts;                                                              \
    StockPipeline Stock;                                                       \
  };
#include "smemguard/Passes/Passes.def"

/// Runs among the optimiser's own passes, between EarlyPass and LatePass.
struct AliasPass : llvm::PassInfoMixin<AliasPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &);
};

} // namespace smemguard

#endif
