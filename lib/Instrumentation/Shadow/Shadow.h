//===- Shadow.h - The checks that keep shadow memory ------------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_SHADOW_SHADOW_H
#define SMEMGUARD_INSTRUMENTATION_SHADOW_SHADOW_H

#include "Instrumentation/Common/Checkers.h"
#include "Pattern.h"
#include "llvm/ADT/MapVector.h"

namespace smemguard {

struct KernelNotes {
  llvm::SmallVector<const SharedVariable *, 4> Variables;
  std::unique_ptr<AccessPattern> Pattern;
};

/// Races, barriers and unwritten values. These go in after the bounds checks,
/// in a copy of each kernel's body, so that a block which is not sampled runs
/// the code that it would without them.
class ShadowChecker {
public:
  /// Takes its notes, and so must come before the other checkers.
  ShadowChecker(llvm::Module &M, llvm::ModuleAnalysisManager &AM,
                llvm::ArrayRef<Subject> Subjects, const Origins &Where,
                const Exemptions &Exempt, Instrumentation &Unit);
  void run();

private:
  llvm::Module &M;
  Instrumentation &Unit;
  Notes Users;
  llvm::MapVector<llvm::Function *, KernelNotes> Kernels;
};

} // namespace smemguard

#endif
