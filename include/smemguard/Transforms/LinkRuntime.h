//===- LinkRuntime.h - Puts the embedded runtimes in a module ---*- C++ -*-===//

#ifndef SMEMGUARD_TRANSFORMS_LINKRUNTIME_H
#define SMEMGUARD_TRANSFORMS_LINKRUNTIME_H

#include "llvm/IR/Module.h"

namespace smemguard {

/// Defines the report functions that \p M declares.
void linkDeviceRuntime(llvm::Module &M);

/// Defines the entries of the shadow runtime that \p M declares, and inlines
/// those that are meant for it. \p InCluster is whether blocks share shadows.
void linkShadowRuntime(llvm::Module &M, bool InCluster);

/// The host runtime, of which a module gets just the parts that it calls. The
/// linker keeps one copy for each program or library.
class HostRuntime {
public:
  HostRuntime(llvm::Module &M, bool WithReports);

  /// Whether the runtime was built for the module's target.
  bool suitsTarget() const { return SuitsTarget; }
  /// The name, for declare(), of what can stand in for the CUDA call \p Callee.
  std::optional<std::string> wrapperOf(const llvm::Function &Callee) const;
  /// Declares `__smemguard_<Name>` in the module.
  llvm::Function *declare(llvm::StringRef Name);
  /// Defines all that was declared.
  void link();

private:
  llvm::Function *find(llvm::StringRef Name) const;

  llvm::Module &M;
  /// A half comes before those that it calls.
  llvm::SmallVector<std::unique_ptr<llvm::Module>, 2> Halves;
  bool SuitsTarget;
};

} // namespace smemguard

#endif
