//===- Registers.h - Keep checked kernels launchable ------------*- C++ -*-===//

#ifndef SMEMGUARD_TRANSFORMS_BOUNDS_REGISTERS_H
#define SMEMGUARD_TRANSFORMS_BOUNDS_REGISTERS_H

#include "EntryTest.h"
#include "PtxasOptions.h"
#include "smemguard/Analysis/Origins.h"
#include "smemguard/Analysis/Reachability.h"
#include "smemguard/Support/Options.h"

namespace smemguard {

/// Sees to it that kernels that get checks, themselves or in a callee, can be
/// launched as before.
class RegisterLimits {
public:
  RegisterLimits(llvm::Module &M, const Origins &Where) : M(M), Where(Where) {}

  /// To be called before the function gets its checks.
  void measure(const ProofContext &Ctx);
  /// No block that fails \p Test needs to be fast.
  void noteEntryTest(const EntryTest &Test, const ProofContext &Ctx);
  /// To be called once the module has its checks and their runtime.
  void apply(const SharedVariables &Vars, const Options &Opts,
             llvm::function_ref<bool(llvm::Function &)> IsChanged);

private:
  /// The registers that a function took without checks.
  struct Need {
    unsigned Likely, Least;
  };

  Need needOf(llvm::Function &F);
  unsigned likelyBlock(const Reach &R);
  std::optional<uint32_t> cooperation(const Reach &R, bool CallsOut);
  void limitKernel(llvm::Function &Kernel, const Reach &R, RegisterMode Mode);

  llvm::Module &M;
  const Origins &Where;
  PtxasLimits Ptxas = PtxasLimits::fromDriver();
  llvm::DenseMap<const llvm::Function *, Need> Needs;
  llvm::DenseMap<const llvm::Function *, unsigned> MostThreads;
  /// For each callee, the least limit of the kernels here that may run it.
  llvm::DenseMap<const llvm::Function *, unsigned> Ceilings;
  /// The functions that no kernel's limit is sure to reach.
  llvm::SetVector<llvm::Function *> AcrossLink;
};

} // namespace smemguard

#endif
