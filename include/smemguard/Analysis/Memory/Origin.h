//===- Origin.h - What an address may point into ----------------*- C++ -*-===//

#ifndef SMEMGUARD_ANALYSIS_MEMORY_ORIGIN_H
#define SMEMGUARD_ANALYSIS_MEMORY_ORIGIN_H

#include "llvm/ADT/SmallVector.h"
#include <optional>

namespace smemguard {

/// A recursive function that is handed one of several variables can tell them
/// apart only if their Ids are below this.
constexpr unsigned MaxIdInRecursion = 255;

/// Everything that a value may be.
struct Origin {
  enum Flag : unsigned {
    /// Not a shared address.
    Other = 1,
    /// Read from memory or made of an integer: shared only if a shared address
    /// has escaped.
    Hidden = 2,
    /// A shared address, of no known variable.
    Unknown = 4,
    /// An integer that mixes addresses, such as the distance between two
    /// variables. Adding it to an address may change the variable.
    Mixed = 8,
  };
  llvm::SmallVector<unsigned, 2> Variables; ///< Sorted Ids.
  unsigned Flags = 0;
  /// The object in Objects.h that a pointer may point into, or that holds the
  /// members of an aggregate value; 0 for none.
  unsigned Object = 0;
  /// How far into Object, if that is always the same.
  std::optional<int64_t> Offset;
  /// Whether it may have been passed to a recursive function or returned by
  /// one. Its distance from its variable is then known modulo 2^24 alone.
  bool ThroughRecursion = false;

  bool empty() const { return Variables.empty() && !Flags && !Object; }
  bool isOneVariable() const {
    return Variables.size() == 1 && !Flags && !Object;
  }
  /// Whether an integer of this origin has anything of an address in it.
  bool isAddressLike() const { return !Variables.empty() || (Flags & Mixed); }
  bool mayBeShared() const { return isAddressLike() || (Flags & Unknown); }
  /// Adds the variables and flags of \p O, and returns whether any was new.
  bool add(const Origin &O);
};

} // namespace smemguard

#endif
