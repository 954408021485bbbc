//===- Statements.h - The syntax of inline PTX ------------------*- C++ -*-===//

#ifndef SMEMGUARD_ANALYSIS_PTX_STATEMENTS_H
#define SMEMGUARD_ANALYSIS_PTX_STATEMENTS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>

namespace smemguard::ptx {

struct Statement {
  enum Kind { Instruction, Directive, Label, Open, Close };
  Kind K;
  /// "ld.shared.u32", ".reg", or the name of a label.
  llvm::StringRef Opcode;
  /// The `p` of `@p` or `@!p`.
  llvm::StringRef Predicate;
  bool Negated = false;
  llvm::SmallVector<llvm::StringRef, 4> Operands;

  /// "ld" for "ld.shared.u32".
  llvm::StringRef mnemonic() const { return Opcode.split('.').first; }
};

/// \p Template as the backend prints it, less comments, but with each register
/// operand left as `$N`. No other `$` remains.
std::string
expand(llvm::StringRef Template,
       llvm::function_ref<std::optional<int64_t>(unsigned)> Immediate);

/// Accepts any text: what is not PTX comes out as an unknown instruction.
llvm::SmallVector<Statement, 4> parse(llvm::StringRef Text);

/// Removes the register, symbol or number that \p Text starts with.
llvm::StringRef takeName(llvm::StringRef &Text);

/// The registers, symbols and numbers in \p Text.
llvm::SmallVector<llvm::StringRef, 4> namesIn(llvm::StringRef Text);

} // namespace smemguard::ptx

#endif
