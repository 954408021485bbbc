//===- EntryPoints.h - What gets a limit on registers -----------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_REGISTERS_ENTRYPOINTS_H
#define SMEMGUARD_INSTRUMENTATION_REGISTERS_ENTRYPOINTS_H

#include "smemguard/Analysis/Analyses.h"
#include "smemguard/Support/Options.h"

namespace smemguard {

/// The kernels that may reach shared memory and, where the module is to be
/// linked, the functions that other units can call.
FunctionSet entryPoints(llvm::Module &M, llvm::ModuleAnalysisManager &AM,
                        const Options &Opts);

} // namespace smemguard

#endif
