//===- SourceLoc.h - Places and names in the user's source ------*- C++ -*-===//

#ifndef SMEMGUARD_IR_SOURCELOC_H
#define SMEMGUARD_IR_SOURCELOC_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include <string>

namespace llvm {
class DILocation;
class Function;
class Instruction;
} // namespace llvm

namespace smemguard {

struct SourceLoc {
  std::string File;
  unsigned Line = 0, Column = 0;

  explicit operator bool() const { return Line != 0; }
  /// FILE:LINE:COL, less the parts that are unknown.
  std::string str() const;
};

/// Text to put in place of the Length bytes at Loc; none if Loc is unknown.
struct Edit {
  SourceLoc Loc;
  unsigned Length = 0;
  std::string Text;
};

struct SourceFrame {
  SourceLoc Loc;
  std::string Function; ///< Demangled.
};

/// A place and the calls that were inlined to reach it, innermost first.
using SourceChain = llvm::SmallVector<SourceFrame, 2>;

SourceLoc locate(const llvm::DILocation &Loc);
/// Without debug locations these give the module's source file and no line.
SourceLoc locate(const llvm::Instruction &I);
SourceLoc locate(const llvm::Function &F);
/// Never empty.
SourceChain inliningChain(const llvm::Instruction &I);

/// The symbol of \p F, less any suffix that cloning or Clang gave it.
llvm::StringRef sourceSymbol(const llvm::Function &F);
/// The same, demangled.
std::string sourceName(const llvm::Function &F);

/// Whether \p F is code that we added, and not the user's.
bool isOurs(const llvm::Function &F);

} // namespace smemguard

#endif
