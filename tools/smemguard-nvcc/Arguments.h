//===- Arguments.h - Reads nvcc's command line ------------------*- C++ -*-===//

#ifndef SMEMGUARD_SMEMGUARD_NVCC_ARGUMENTS_H
#define SMEMGUARD_SMEMGUARD_NVCC_ARGUMENTS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace smemguard::nvcc {

using Words = std::vector<std::string>;

enum class Takes { None, One, List };

/// What an option means to the compilation of a CUDA source.
enum class Treatment {
  /// Clang gets Option::Spelling for each value, which is joined to a final
  /// `=` or to a single letter, and is otherwise a word of its own.
  Pass,
  /// The driver asks for it by name.
  Own,
  Unused,
  /// Unused, and kept from nvcc too.
  Dropped,
  /// nvcc does the whole job.
  Query,
  Refused,
};

struct Option {
  llvm::StringLiteral Long, Short;
  Takes Value;
  Treatment How;
  llvm::StringLiteral Spelling;
};

struct Item {
  /// Null for an input file.
  const Option *Is;
  Words Values;
  /// As it was typed.
  Words Text;

  bool is(llvm::StringRef Long) const { return Is && Is->Long == Long; }
};

struct CommandLine {
  std::vector<Item> Arguments;
  /// The lists of all --smemguard options.
  Words Checks;

  bool has(llvm::StringRef Long) const;
  /// Those of every use of the option, in order.
  Words values(llvm::StringRef Long) const;
  std::string last(llvm::StringRef Long, llvm::StringRef Default = "") const;
};

/// Adds NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS, and expands option files,
/// whose relative names are taken from \p Folder.
llvm::Expected<CommandLine> readCommandLine(llvm::ArrayRef<const char *> Argv,
                                            llvm::StringRef Folder = "");

/// Splits at commas, but not inside quotes or after a backslash.
Words splitList(llvm::StringRef List);
/// Splits as a shell would.
Words splitWords(llvm::StringRef Text);

} // namespace smemguard::nvcc

#endif
