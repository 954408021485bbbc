//===- Steps.h - The steps that the passes are made of ----------*- C++ -*-===//
//
// Each step is idempotent, and returns whether it changed anything. importFacts
// and repairRelocatable take any module, adaptLaunches a host module, and the
// rest a device module.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_PASSES_STEPS_H
#define SMEMGUARD_PASSES_STEPS_H

#include "smemguard/Support/Options.h"
#include "llvm/IR/PassManager.h"

namespace smemguard {

/// Turns the frontend's facts into Unit.h flags and Declarations.
bool importFacts(llvm::Module &M, llvm::ModuleAnalysisManager &AM);

/// With sized externs or parts, builds local arrays of shared addresses at
/// run time.
bool expandAddressTables(llvm::Module &M, const Options &Opts);

/// Reports mistakes in declarations, accesses and launches. Changes no code.
void verifyShared(llvm::Module &M, llvm::ModuleAnalysisManager &AM,
                  const Options &Opts);

/// Reports the errors that optimisation might have cured, such as static size.
void verifyFinal(llvm::Module &M, llvm::ModuleAnalysisManager &AM,
                 const Options &Opts);

/// Makes one symbol of the unsized externs that a kernel reaches, and applies
/// -smemguard-sized-extern=static. Must precede optimisation.
bool mergeDynamicExterns(llvm::Module &M, llvm::ModuleAnalysisManager &AM,
                         const Options &Opts);

/// Gives each sized extern its place in dynamic shared memory.
bool placeSizedExterns(llvm::Module &M, llvm::ModuleAnalysisManager &AM,
                       const Options &Opts);

/// Routes the launches of a host module through the host runtime.
bool adaptLaunches(llvm::Module &M, const Options &Opts);

/// Corrects the names that Clang gives under -fgpu-rdc, where they would not
/// link.
bool repairRelocatable(llvm::Module &M);

/// Keeps the optimiser from hiding faults or their lines, until
/// releaseAccesses() is run.
bool protectAccesses(llvm::Module &M, llvm::ModuleAnalysisManager &AM,
                     const Options &Opts);
bool releaseAccesses(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
/// Tells the optimiser which accesses of \p F cannot be to a protected array.
bool noteUnaliased(llvm::Function &F);
/// Whether protectAccesses() has left checks pending; they then no longer are.
/// If \p Opts asks for no checks, it gets the options that were given there.
bool takePending(llvm::Module &M, Options &Opts);

/// Notes which row or member each subscript belongs to, for the strict checks.
/// Must precede optimisation.
bool markSubscripts(llvm::Module &M, llvm::ModuleAnalysisManager &AM,
                    const Options &Opts);

/// Marks the pointers that may start parts. Must precede optimisation.
bool markParts(llvm::Module &M, llvm::ModuleAnalysisManager &AM,
               const Options &Opts);
bool unmarkParts(llvm::Module &M);

/// Gives the kernels that cannot reach shared memory helpers of their own.
bool separateKernels(llvm::Module &M, llvm::ModuleAnalysisManager &AM);

/// Whether instrument() has been run on \p M.
bool isChecked(const llvm::Module &M);

/// Runs the run-time checkers on every function.
bool instrument(llvm::Module &M, llvm::ModuleAnalysisManager &AM,
                const Options &Opts);

/// Keeps the backend from hoisting what a kernel's two bodies have in common,
/// and outlines the checked one where registers are short.
bool detachSecondBodies(llvm::Module &M);
/// Moves loads from global and local memory ahead of the tests before them.
bool overlapLoads(llvm::Module &M);
/// Keeps ptxas from setting up global accesses after a test.
bool loadBeforeReports(llvm::Module &M);

/// Notes the products and sums of \p F that the backend would fuse.
void noteContractions(llvm::Function &F);
/// Fuses those that checks have parted since, and removes the notes.
bool keepContractions(llvm::Module &M);

} // namespace smemguard

#endif
