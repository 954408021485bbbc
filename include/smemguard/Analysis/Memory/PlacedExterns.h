//===- PlacedExterns.h - Where a kernel's externs were placed ---*- C++ -*-===//
//
// The optimiser folds away the instructions that mark places, so each kernel
// keeps a list of its own for the report.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_ANALYSIS_MEMORY_PLACEDEXTERNS_H
#define SMEMGUARD_ANALYSIS_MEMORY_PLACEDEXTERNS_H

#include "smemguard/Analysis/Memory/Reachability.h"
#include <vector>

namespace smemguard {

struct Place {
  std::string Name, Type;
  SourceLoc Loc;
  uint64_t Offset;
  uint64_t Size; ///< 0 for an unsized extern.
  uint64_t Alignment;

  static Place of(const SharedVariable &Var);
};

/// Records, on each kernel, the marked places that it reaches.
void recordPlaces(const Reachability &Calls);
/// By offset.
std::vector<Place> recordedPlaces(const llvm::Function &Kernel);

} // namespace smemguard

#endif
