//===- Findings.h - The verifier, for a tool --------------------*- C++ -*-===//

#ifndef SMEMGUARD_CHECKERS_FINDINGS_H
#define SMEMGUARD_CHECKERS_FINDINGS_H

#include "smemguard/IR/SourceFacts.h"
#include "smemguard/Support/Diagnostics.h"

namespace smemguard {

/// Imports the facts of \p M, a device module, and returns them.
SourceFacts readFacts(llvm::Module &M);

/// What a compile would report, with the \p Foreign launches of other units as
/// well as its own. \p Folder is where \p M was compiled. It is changed.
std::vector<Finding> collectFindings(llvm::Module &M, const Options &Opts,
                                     llvm::ArrayRef<LaunchFact> Foreign,
                                     llvm::StringRef Folder);

} // namespace smemguard

#endif
