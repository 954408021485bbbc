//===- LinkRuntime.h - Puts the embedded runtimes in a module ---*- C++ -*-===//

#ifndef SMEMGUARD_TRANSFORMS_LINKRUNTIME_H
#define SMEMGUARD_TRANSFORMS_LINKRUNTIME_H

namespace llvm {
class Module;
} // namespace llvm

namespace smemguard {

/// Defines the report functions that \p M declares, as its own.
void linkDeviceRuntime(llvm::Module &M);

} // namespace smemguard

#endif
