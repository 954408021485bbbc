//===- Coverage.h - Which accesses are proved, checked, neither -*- C++ -*-===//
//
// The bounds pass leaves its verdicts in the module, so the report tells what
// was done rather than what would be.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_IR_COVERAGE_H
#define SMEMGUARD_IR_COVERAGE_H

#include "smemguard/IR/SourceLoc.h"
#include <optional>
#include <vector>

namespace smemguard {

/// The accesses in the body of one function, without its callees.
struct Coverage {
  struct Gap {
    SourceLoc Loc;
    std::string Reason;
  };
  /// A part of a carved buffer.
  struct Part {
    std::string Name, Variable;
    /// Its bytes as CUDA spells them; empty if it ends with the variable.
    std::string Extent;
    SourceLoc Loc;
  };
  unsigned Proved = 0;
  unsigned CheckedAtEntry = 0, CheckedInPlace = 0;
  std::vector<Gap> Unchecked;
  std::vector<Part> Parts;
};

void recordCoverage(llvm::Function &F, const Coverage &C);
/// Nothing if the bounds pass has not seen \p F.
std::optional<Coverage> recordedCoverage(const llvm::Function &F);

} // namespace smemguard

#endif
