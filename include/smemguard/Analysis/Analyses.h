//===- Analyses.h - The analyses that LLVM's managers cache -----*- C++ -*-===//
//
// None changes the IR. They refer to each other's results, so a pass preserves
// all of them or none.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_ANALYSIS_ANALYSES_H
#define SMEMGUARD_ANALYSIS_ANALYSES_H

#include "smemguard/Analysis/Memory/Origins.h"
#include "smemguard/Analysis/Memory/Reachability.h"
#include "smemguard/Analysis/Proof/Context.h"
#include "llvm/IR/PassManager.h"

namespace smemguard {

#define SMEMGUARD_ANALYSIS(Name, Unit, Type)                                   \
  struct Name : llvm::AnalysisInfoMixin<Name> {                                \
    using Result = Type;                                                       \
    Result run(llvm::Unit &IR, llvm::Unit##AnalysisManager &AM);               \
    static inline llvm::AnalysisKey Key;                                       \
  };
#include "smemguard/Analysis/Analyses.def"

void registerAnalyses(llvm::ModuleAnalysisManager &AM);
void registerAnalyses(llvm::FunctionAnalysisManager &AM);

inline llvm::FunctionAnalysisManager &
functionAnalyses(llvm::Module &M, llvm::ModuleAnalysisManager &AM) {
  return AM.getResult<llvm::FunctionAnalysisManagerModuleProxy>(M).getManager();
}

/// For a step that changes \p M and then asks again. Every result that it holds
/// is gone.
inline void forgetAnalyses(llvm::Module &M, llvm::ModuleAnalysisManager &AM) {
  AM.invalidate(M, llvm::PreservedAnalyses::none());
}

} // namespace smemguard

#endif
