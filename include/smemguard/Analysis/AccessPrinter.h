//===- AccessPrinter.h - print<smemguard-accesses> --------------*- C++ -*-===//

#ifndef SMEMGUARD_ANALYSIS_ACCESSPRINTER_H
#define SMEMGUARD_ANALYSIS_ACCESSPRINTER_H

#include "llvm/IR/PassManager.h"

namespace smemguard {

/// Prints all that Accesses.h says of each instruction, a line to an access.
class AccessPrinterPass : public llvm::PassInfoMixin<AccessPrinterPass> {
public:
  explicit AccessPrinterPass(llvm::raw_ostream &OS) : OS(OS) {}

  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);
  static bool isRequired() { return true; }

private:
  llvm::raw_ostream &OS;
};

} // namespace smemguard

#endif
