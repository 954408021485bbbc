//===- Registers.h - Keeps checked kernels at their occupancy ---*- C++ -*-===//
//
// A kernel's registers matter only through the warps that fit on a
// multiprocessor, and that changes in steps. A checked kernel that stays on its
// unchecked step takes the same blocks and the same cooperative grids, whoever
// launches it.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_INSTRUMENTATION_REGISTERS_H
#define SMEMGUARD_INSTRUMENTATION_REGISTERS_H

#include "smemguard/Support/Options.h"
#include "llvm/IR/PassManager.h"

namespace smemguard {

/// What the compiler would do to the module without the plugin.
struct StockPipeline {
  llvm::ModulePassManager Passes;
  /// 0 to 3. Under opt it is not known, nor whether the module is optimised.
  std::optional<unsigned> Level;
};

/// Compiles a copy of \p M with no checks, and notes on each kernel and each
/// exported function how many registers it took. Must precede any step that
/// prepares for checks.
bool measureRegisters(llvm::Module &M, llvm::ModuleAnalysisManager &AM,
                      const Options &Opts, StockPipeline &Stock);

/// Whether \p F was measured, and has no registers to spare below its limit.
bool fillsItsStep(const llvm::Function &F);

/// Gives the checked code its limits, once it has its checks.
void limitRegisters(llvm::Module &M, llvm::ModuleAnalysisManager &AM,
                    const Options &Opts);

/// Where a program could look a kernel up by name, defines it under the name
/// `__smemguard_roomy_<symbol>` too, which release 0.1 offered.
bool addSecondNames(llvm::Module &M);

/// Frees registers in a checked function that uses wmma.
void shortenFragmentAddresses(llvm::Function &F);

} // namespace smemguard

#endif
