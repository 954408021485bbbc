//===- Target.h - What NVPTX and each architecture allow --------*- C++ -*-===//

#ifndef SMEMGUARD_SUPPORT_TARGET_H
#define SMEMGUARD_SUPPORT_TARGET_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include <cstdint>

namespace llvm {
class CallBase;
class Function;
class Module;
} // namespace llvm

namespace smemguard {

/// What a block gets, static plus dynamic, without cudaFuncSetAttribute.
constexpr uint64_t DefaultBlockBytes = 48 * 1024;
/// The most that any known architecture gives a block.
constexpr uint64_t LargestBlockBytes = 227 * 1024;

struct Architecture {
  llvm::StringRef Name; ///< "sm_90a"; empty if the IR does not say.
  unsigned Version;     ///< 90; 0 if the IR does not say.
  uint64_t StaticLimit; ///< What ptxas accepts.
  uint64_t OptInLimit;  ///< Static plus dynamic, after the opt-in.
};

Architecture architectureOf(const llvm::Function &F);

bool isDeviceModule(const llvm::Module &M);
bool isKernel(const llvm::Function &F);
/// Whether the driver supplies \p F, as it does printf and malloc.
bool isSystemCall(const llvm::Function &F);
/// Whether \p Call names a function that is neither here nor the driver's.
bool callsOtherUnit(const llvm::CallBase &Call);
/// The numbers in an attribute such as "nvvm.maxntid"="16,16"; none if no block
/// can have them.
llvm::SmallVector<uint64_t, 3> blockDimensions(const llvm::Function &F,
                                               llvm::StringRef Name);

} // namespace smemguard

#endif
