//===- Report.h - Each kernel's shared memory, for people -------*- C++ -*-===//
//
// What `smemguard report` and print<smemguard> show.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_REPORT_REPORT_H
#define SMEMGUARD_REPORT_REPORT_H

#include "smemguard/Analysis/Memory/PlacedExterns.h"
#include "smemguard/IR/Coverage.h"
#include "smemguard/Support/Options.h"
#include "smemguard/Support/Target.h"
#include "llvm/IR/PassManager.h"

namespace smemguard {

struct KernelReport {
  /// Its offset is from the start of static or of dynamic memory.
  struct Variable : Place {
    /// External is a sized extern that another unit is to define.
    enum Memory { Static, Dynamic, External } In;
    uint64_t Padding; ///< The unused bytes before it.

    bool isUnsized() const { return In == Dynamic && !Size; }
    llvm::StringRef memoryName() const {
      return In == Static ? "static" : In == Dynamic ? "dynamic" : "external";
    }
  };

  std::string Name, Symbol;
  SourceLoc Loc;
  Architecture Arch;
  /// The static ones and then the others, each by offset.
  std::vector<Variable> Variables;
  uint64_t StaticBytes = 0;
  /// What its sized externs need.
  uint64_t DynamicBytes = 0;
  /// Whether it also needs bytes that only the launch knows.
  bool HasUnsized = false;
  /// Those bytes in the source's names, as "4 * cols"; empty if none is known.
  std::string Formula;
  /// False if some access may need more.
  bool FormulaIsComplete = false;
  /// Its own and its callees'.
  Coverage Accesses;
};

/// Describes the kernels of \p M as the passes have left them, or would. With
/// \p Optimise, it is as it comes from Clang and is optimised first.
std::vector<KernelReport> reportKernels(const llvm::Module &M, Options Opts,
                                        bool Optimise = false);

void printReport(llvm::ArrayRef<KernelReport> Kernels, llvm::raw_ostream &OS);
void printReportJSON(llvm::ArrayRef<KernelReport> Kernels,
                     llvm::raw_ostream &OS);

class ReportPrinterPass : public llvm::PassInfoMixin<ReportPrinterPass> {
public:
  explicit ReportPrinterPass(llvm::raw_ostream &OS) : OS(OS) {}

  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);
  static bool isRequired() { return true; }

private:
  llvm::raw_ostream &OS;
};

} // namespace smemguard

#endif
