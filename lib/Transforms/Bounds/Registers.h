//===- Registers.h - Keep checked kernels launchable ------------*- C++ -*-===//

#ifndef SMEMGUARD_TRANSFORMS_BOUNDS_REGISTERS_H
#define SMEMGUARD_TRANSFORMS_BOUNDS_REGISTERS_H

#include "Plan.h"
#include "smemguard/Analysis/Reachability.h"

namespace smemguard {

/// Holds kernels that get checks, themselves or in a callee, to as many
/// registers as leave room for the largest block that they allowed before.
class RegisterLimits {
public:
  RegisterLimits(llvm::Module &M, const SharedVariables &Vars,
                 const Origins &Where)
      : Where(Where), Graph(M, Vars) {}

  /// To be called before the function gets its checks.
  void measure(const ProofContext &Ctx);
  /// No block that fails \p Test needs to be made room for.
  void noteEntryTest(const EntryTest &Test, const ProofContext &Ctx);
  void limit(llvm::Function &Kernel) const;

private:
  const Origins &Where;
  Reachability Graph;
  llvm::DenseMap<const llvm::Function *, unsigned> Estimates, MostThreads;
};

} // namespace smemguard

#endif
