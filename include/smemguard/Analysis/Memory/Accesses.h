//===- Accesses.h - What an instruction reads and writes --------*- C++ -*-===//
//
// The one enumeration of "an access that may be to shared memory". It says what
// bytes an instruction touches relative to an address; where that address came
// from is the business of Origins.h.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_ANALYSIS_MEMORY_ACCESSES_H
#define SMEMGUARD_ANALYSIS_MEMORY_ACCESSES_H

#include "smemguard/ABI.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Alignment.h"
#include <optional>

namespace llvm {
class Instruction;
class Value;
} // namespace llvm

namespace smemguard {

using AccessKind = abi::Access;

/// How an address operand is to be read.
enum class AddressForm {
  Generic, ///< A generic pointer, or its bits: may or may not be shared.
  Shared,  ///< An address in the block's own shared window.
  Cluster, ///< An address in the shared window of the cluster.
};

/// A test of an operand that decides whether the access happens.
struct Guard {
  llvm::Value *Operand; ///< An integer.
  unsigned Predicate;   ///< A CmpInst::Predicate.
  llvm::Value *Against; ///< Of Operand's type.
};

/// An operand that a matrix descriptor gives.
struct Matrix {
  llvm::Value *Descriptor; ///< i64.
  /// M or N; 0 if the shape is not known.
  unsigned Rows = 0;
  /// The bytes of K elements, and of one.
  unsigned DepthBytes = 32, ElementBytes = 2;
  /// Whether neighbours in memory are in neighbouring rows.
  bool Transposed = false;
  /// The bits of the descriptor that would select a layout we do not know.
  uint64_t OtherModes = 0;
};

struct Access {
  llvm::Instruction *I = nullptr;
  AccessKind Kind = AccessKind::Read;
  /// What it is, for people: "load", "memcpy", "ldmatrix".
  llvm::StringRef Name;

  /// A pointer, or an integer where inline PTX takes one.
  llvm::Value *Address = nullptr;
  AddressForm Form = AddressForm::Generic;
  /// Added to Address, as in `[%0+16]`.
  int64_t Displacement = 0;

  /// The access spans Bytes + Count * Scale bytes. Count is unsigned, and null
  /// where the size is fixed. Spanning no bytes is never a fault.
  uint64_t Bytes = 0;
  llvm::Value *Count = nullptr;
  uint64_t Scale = 1;
  /// If more than 1, only this many pieces of the span are touched. They are
  /// evenly spaced, with the first at its start and the last at its end.
  unsigned Pieces = 1;
  uint64_t PieceBytes = 0;
  /// One bit for each of the first pieces, set if it is left out after all.
  uint64_t Holes = 0;
  /// What the hardware demands of the address: at most 16 for plain accesses.
  llvm::Align Alignment;

  /// The access happens only if all of these hold.
  llvm::SmallVector<Guard, 1> Guards;
  /// Only lanes below this use their address.
  unsigned Lanes = 32;

  /// It does not race with other atomic accesses to the same bytes.
  bool Atomic = false;
  /// It may happen at any time until something completes it; see Sync.h.
  bool Async = false;
  /// Every lane of the warp must run the instruction together.
  bool Collective = false;
  /// Skipping the instruction would leave other threads waiting for ever.
  bool Synchronising = false;
  /// Why some of the bytes cannot be known; empty if all can. What the other
  /// fields describe is still touched, and Address may be null.
  llvm::StringRef Unknown;

  /// What tells the rest at run time; a Site has taken it into account. The
  /// address of a tensor map, of whose boxes the access spans Scale.
  llvm::Value *TensorMap = nullptr;
  std::optional<Matrix> Shape;
  /// The rank that the instruction itself maps Address to, and the mask of the
  /// ranks that it multicasts to.
  llvm::Value *Rank = nullptr, *Ranks = nullptr;
};

/// The accesses of \p I, in the order that they happen, less those whose
/// address space rules shared memory out. Does not change the IR.
llvm::SmallVector<Access, 2> accessesOf(llvm::Instruction &I);

/// If \p I is an intrinsic or inline PTX that only gives another form of an
/// address (cvta, mapa, cvt, mov), the operand that holds that address.
llvm::Value *convertedAddress(llvm::Instruction &I);

/// If \p I is a mapa, the rank of the block that it maps an address to.
llvm::Value *mapaRank(llvm::Instruction &I);

/// If \p I is inline PTX that accesses memory, the pairs of its arguments, by
/// number, that it uses for nothing but their sum.
llvm::SmallVector<std::pair<unsigned, unsigned>, 1>
summedArguments(llvm::Instruction &I);

} // namespace smemguard

#endif
