//===- Footprints.h - What each PTX instruction touches ---------*- C++ -*-===//
//
// Inline PTX and NVVM intrinsics are both brought to the form of an Operation,
// so that one table describes them.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_ANALYSIS_PTX_FOOTPRINTS_H
#define SMEMGUARD_ANALYSIS_PTX_FOOTPRINTS_H

#include "smemguard/Analysis/Memory/Accesses.h"
#include "smemguard/Analysis/Sync/Sync.h"

namespace llvm {
class CallBase;
} // namespace llvm

namespace smemguard::ptx {

/// What an operand holds: Base + Offset.
struct Term {
  bool Known = false;
  llvm::Value *Base = nullptr; ///< Null for a literal.
  int64_t Offset = 0;
  /// How to read Base, where that is not for the instruction to say.
  std::optional<AddressForm> Form;
  /// It went through a conversion, so it equals Base only as an address.
  bool Converted = false;
  /// It is an address in some other state space.
  bool Elsewhere = false;
  /// It is a list in braces.
  bool IsList = false;
  /// The block that a mapa has moved it to.
  llvm::Value *Rank = nullptr;

  static Term of(llvm::Value *V) { return {true, V}; }
  static Term literal(int64_t N) { return {true, nullptr, N}; }
  std::optional<int64_t> constant() const;
  /// The integer that this is exactly, if there is one.
  llvm::Value *integer() const;
};

struct Operation {
  llvm::StringRef Opcode;
  /// The operands in square brackets, and the others, each in PTX's order.
  llvm::SmallVector<Term, 3> Addresses, Values;
};

/// An Operation of inline PTX or an intrinsic, with when it runs.
struct Step {
  std::string Opcode;
  llvm::SmallVector<Term, 3> Addresses, Values;
  /// Tests that must all hold for it to run; nothing if they are not known.
  std::optional<llvm::SmallVector<Guard, 1>> When;
};

/// The form that a pointer's type gives; nothing if it cannot be shared.
std::optional<AddressForm> formOf(const llvm::Value &Pointer);

void addAccesses(llvm::Instruction &I, const Operation &Op,
                 llvm::SmallVectorImpl<Access> &Out);

/// The same for a call of an `llvm.nvvm` intrinsic.
void addIntrinsicAccesses(llvm::CallBase &Call,
                          llvm::SmallVectorImpl<Access> &Out);

/// Adds a copy of \p A for each matrix descriptor among the operands of \p Op.
void addDescriptorAccesses(Access A, const Operation &Op,
                           llvm::SmallVectorImpl<Access> &Out);

/// \p Opcode may also be the name of an intrinsic, less its `llvm.nvvm.`.
Sync syncOfOpcode(llvm::StringRef Opcode);

/// Whether \p Opcode starts with the whole dotted words \p Prefix. An intrinsic
/// may have a dot for an underscore.
bool startsWithWords(llvm::StringRef Opcode, llvm::StringRef Prefix);

/// Whether \p Word is a qualifier of \p Opcode, or either half of an `a::b`.
bool hasWord(llvm::StringRef Opcode, llvm::StringRef Word);

/// The dotted words of \p Opcode.
llvm::SmallVector<llvm::StringRef, 8> wordsOf(llvm::StringRef Opcode);

} // namespace smemguard::ptx

#endif
