//===- Checkers.h - The run-time checkers -----------------------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_COMMON_CHECKERS_H
#define SMEMGUARD_INSTRUMENTATION_COMMON_CHECKERS_H

#include "FaultReporter.h"
#include "Site.h"
#include "smemguard/Support/Options.h"

namespace smemguard {

/// A function to check, with its sites in dominator order.
struct Subject {
  llvm::Function *F;
  std::vector<Site> Sites;
  Coverage Covered;
};

/// What the checkers of one module share.
struct Instrumentation {
  const SharedVariables &Vars;
  const Options &Opts;
  llvm::FunctionAnalysisManager &FAM;
  FaultReporter &Reporter;
};

/// Returns whether the function may now report a fault.
using Checker = bool(Subject &Work, Instrumentation &Unit);

/// May copy the function's body, and so has to run last.
Checker checkBounds;

} // namespace smemguard

#endif
