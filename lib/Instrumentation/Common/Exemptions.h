//===- Exemptions.h - What the user opted out of ----------------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_COMMON_EXEMPTIONS_H
#define SMEMGUARD_INSTRUMENTATION_COMMON_EXEMPTIONS_H

#include "smemguard/Analysis/Memory/SharedVariables.h"
#include "smemguard/Support/Options.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/SpecialCaseList.h"

namespace llvm {
class DISubprogram;
} // namespace llvm

namespace smemguard {

/// An exemption follows a function's code when it is inlined, by way of the
/// debug locations.
class Exemptions {
public:
  /// Raises an error in the module's context if a list cannot be read.
  Exemptions(llvm::Module &M, const Options &Opts);

  /// Notes the exempt functions in the module, before inlining dissolves them.
  void remember();
  /// Takes those notes out again.
  void forget();

  bool covers(const llvm::Instruction &I) const;
  bool covers(const SharedVariable &Var) const;

private:
  void readLists(llvm::ArrayRef<std::string> Files);
  bool isListed(llvm::StringRef Kind, llvm::StringRef Name) const;

  llvm::Module &M;
  bool HasLists;
  std::unique_ptr<llvm::SpecialCaseList> List;
  llvm::DenseSet<const llvm::Function *> Functions;
  llvm::DenseSet<const llvm::DISubprogram *> Scopes;
};

} // namespace smemguard

#endif
