//===- Counts.h - What measuring leaves for the limits ----------*- C++ -*-===//

#ifndef SMEMGUARD_TRANSFORMS_REGISTERS_COUNTS_H
#define SMEMGUARD_TRANSFORMS_REGISTERS_COUNTS_H

#include "smemguard/Analysis/Unaffected.h"
#include "smemguard/Support/Options.h"

namespace smemguard {

/// On a function: its registers without checks, or 0 and why that is not known.
constexpr llvm::StringLiteral RegistersKind = "smemguard.registers";

/// The kernels that may reach shared memory and, where the module is to be
/// linked, the functions that other units can call.
FunctionSet entryPoints(llvm::Module &M, const Options &Opts);

} // namespace smemguard

#endif
