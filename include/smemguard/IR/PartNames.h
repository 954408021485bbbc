//===- PartNames.h - The names of pointers and members ----------*- C++ -*-===//
//
// Clang leaves them out of the IR. With -smemguard-parts the frontend lists
// them by the debug locations that their instructions will have.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_IR_PARTNAMES_H
#define SMEMGUARD_IR_PARTNAMES_H

#include "smemguard/IR/SourceLoc.h"
#include <map>

namespace smemguard {

/// A pointer or member, and where it is declared or set.
struct PartName {
  std::string Name;
  SourceLoc Loc;
  /// Of a member, within its struct.
  uint64_t Offset = 0, Bytes = 0;
};

/// With, for a member, those before and after it; they may have no name.
struct PartFact {
  PartName Own, Before, After;
};

/// A part whose extent accesses are checked against.
struct PartInfo : PartFact {
  /// Its bytes as CUDA spells them; empty if it ends with its variable.
  std::string Extent;
  /// The padding between it and its neighbours.
  uint64_t GapBefore = 0, GapAfter = 0;
};

/// By the partKey of the instruction and the member's bytes, 0 for a pointer. A
/// macro may put several at one location; they are then in the source's order.
using PartFacts =
    std::map<std::pair<std::string, uint64_t>, llvm::SmallVector<PartFact, 1>>;

std::string partKey(const SourceLoc &Loc);
std::string encodePartFacts(PartFacts Facts);
PartFacts decodePartFacts(llvm::StringRef Bytes);

} // namespace smemguard

#endif
