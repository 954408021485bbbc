//===- Printers.h - print<smemguard-NAME> -----------------------*- C++ -*-===//

#ifndef SMEMGUARD_ANALYSIS_PRINTERS_H
#define SMEMGUARD_ANALYSIS_PRINTERS_H

#include "llvm/IR/PassManager.h"

namespace smemguard {

class PrinterPass : public llvm::PassInfoMixin<PrinterPass> {
public:
  class Printer;

  /// The printer that a pipeline calls \p Text, if there is one.
  static std::optional<PrinterPass> named(llvm::StringRef Text,
                                          llvm::raw_ostream &OS);

  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
  static bool isRequired() { return true; }

private:
  PrinterPass(void (Printer::*Print)(), llvm::raw_ostream &OS)
      : Print(Print), OS(OS) {}

  void (Printer::*Print)();
  llvm::raw_ostream &OS;
};

} // namespace smemguard

#endif
