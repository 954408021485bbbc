//===- Pressure.h - How many registers code needs ---------------*- C++ -*-===//

#ifndef SMEMGUARD_TRANSFORMS_BOUNDS_PRESSURE_H
#define SMEMGUARD_TRANSFORMS_BOUNDS_PRESSURE_H

#include "smemguard/Analysis/Origins.h"
#include "smemguard/Analysis/Proof/Context.h"

namespace smemguard {

/// The most 32-bit registers that the function keeps alive at once. ptxas needs
/// up to a tenth fewer, and may take more if it sees a use for them.
unsigned estimateRegisters(const ProofContext &Ctx, const Origins &Where);

/// With fewer registers than this ptxas cannot spill, but gives up: wgmma and
/// its like want all their operands in registers at once. Code that shares out
/// registers itself, by setmaxnreg, bears no limit but its own.
unsigned fewestRegisters(const llvm::Function &F);

/// Whether \p Call stands for PTX instructions, and calls no function.
bool isInstruction(const llvm::CallBase &Call);
/// The inline PTX of \p I, or the name of its intrinsic; otherwise empty.
llvm::StringRef instructionText(const llvm::Instruction &I);

} // namespace smemguard

#endif
