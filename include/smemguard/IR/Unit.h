//===- Unit.h - What Clang knew of the translation unit ---------*- C++ -*-===//
//
// The frontend's facts, as the passes find them in the module once imported.
// IR from any other producer has none.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_IR_UNIT_H
#define SMEMGUARD_IR_UNIT_H

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Module;
} // namespace llvm

namespace smemguard {

enum class UnitFlag : unsigned {
  /// Clang compiled the unit with the frontend companion loaded.
  FromClang,
  /// -fgpu-rdc.
  Relocatable,
  /// The source declares a sized extern; set on the host side too.
  HasSizedExterns,
  /// Debug locations are there for our sake only, and go when we are done.
  TrackedLocations,
  /// -w.
  NoWarnings,
  /// -Werror.
  WarningsAreErrors,
  Last = WarningsAreErrors,
};

bool hasFlag(const llvm::Module &M, UnitFlag Flag);
void setFlag(llvm::Module &M, UnitFlag Flag);

/// Whether no other unit can call or name what \p M defines.
bool isWholeProgram(const llvm::Module &M);

/// Whether \p File, as debug locations spell it, is not a system header. True
/// of every file when the module has no list.
bool isUserFile(const llvm::Module &M, llvm::StringRef File);
void addUserFile(llvm::Module &M, llvm::StringRef File);

} // namespace smemguard

#endif
