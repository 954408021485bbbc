//===- Registers.h - Keep checked kernels launchable ------------*- C++ -*-===//

#ifndef SMEMGUARD_TRANSFORMS_BOUNDS_REGISTERS_H
#define SMEMGUARD_TRANSFORMS_BOUNDS_REGISTERS_H

#include "EntryTest.h"
#include "smemguard/Analysis/Origins.h"
#include "smemguard/Analysis/Reachability.h"

namespace smemguard {

/// Sees to it that kernels that get checks, themselves or in a callee, can be
/// launched with as large a block as before.
class RegisterLimits {
public:
  RegisterLimits(llvm::Module &M, const SharedVariables &Vars,
                 const Origins &Where)
      : Where(Where), Graph(M, Vars) {}

  /// To be called before the function gets its checks.
  void measure(const ProofContext &Ctx);
  /// No block that fails \p Test needs to be made room for.
  void noteEntryTest(const EntryTest &Test, const ProofContext &Ctx);
  /// To be called once every function has its checks.
  void limit(llvm::Function &Kernel);

private:
  unsigned estimate(llvm::Function &F);

  const Origins &Where;
  Reachability Graph;
  llvm::DenseMap<const llvm::Function *, unsigned> Estimates, MostThreads;
};

} // namespace smemguard

#endif
