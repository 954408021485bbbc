//===- LaunchNeed.h - What a launch must know of its kernel -----*- C++ -*-===//
//
// Kept in a device global beside the kernel, where the host runtime reads it.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_IR_LAUNCHNEED_H
#define SMEMGUARD_IR_LAUNCHNEED_H

#include "smemguard/ABI.h"
#include <optional>

namespace llvm {
class Function;
class GlobalVariable;
} // namespace llvm

namespace smemguard {

/// Returns the new global, which the caller must keep from being dropped.
llvm::GlobalVariable *recordLaunchNeed(llvm::Function &Kernel, abi::Need Need);
/// Nothing if no sized extern has been placed for \p Kernel.
std::optional<abi::Need> launchNeed(const llvm::Function &Kernel);

} // namespace smemguard

#endif
