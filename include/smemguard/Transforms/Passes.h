//===- Passes.h - The passes, as sequences of steps -------------*- C++ -*-===//

#ifndef SMEMGUARD_TRANSFORMS_PASSES_H
#define SMEMGUARD_TRANSFORMS_PASSES_H

#include "smemguard/Support/Options.h"
#include "smemguard/Transforms/Registers.h"

namespace smemguard {

enum class Stage {
  All,
  Verify,
  LowerExtern,
  Bounds,
  /// All, in two halves for a pipeline that optimises in between.
  Early,
  Late,
  /// What must see the IR as the backend gets it.
  Final,
};

/// The stage that the pass called \p Name, without parameters, runs.
std::optional<Stage> stageNamed(llvm::StringRef Name);

class SmemGuardPass : public llvm::PassInfoMixin<SmemGuardPass> {
public:
  SmemGuardPass(Stage S, Options Opts, StockPipeline Stock = StockPipeline())
      : S(S), Opts(std::move(Opts)), Stock(std::move(Stock)) {}

  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
  void printPipeline(llvm::raw_ostream &OS,
                     llvm::function_ref<llvm::StringRef(llvm::StringRef)>);
  static bool isRequired() { return true; }

private:
  Stage S;
  Options Opts;
  StockPipeline Stock;
};

} // namespace smemguard

#endif
