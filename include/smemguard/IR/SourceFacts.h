//===- SourceFacts.h - What the frontend tells the passes -------*- C++ -*-===//
//
// Under -save-temps the passes run in a process that has no AST, so the facts
// travel in the IR, as the bytes of one global.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_IR_SOURCEFACTS_H
#define SMEMGUARD_IR_SOURCEFACTS_H

#include "smemguard/IR/Formula.h"
#include "smemguard/IR/SourceLoc.h"
#include "smemguard/IR/Unit.h"
#include <array>
#include <optional>
#include <vector>

namespace smemguard {

/// A member of a struct that is not itself a struct.
struct MemberFact {
  std::string Name; ///< "range.begin".
  uint64_t Offset = 0, Bytes = 0, ElementSize = 1;
  std::vector<uint64_t> Dims;
};

/// One declaration of a variable.
struct VariableFact {
  /// The variable's symbol or, for a per-thread array, its function's.
  std::string Symbol;
  std::string Name, ElementType;
  uint64_t ElementSize = 1;
  std::vector<uint64_t> Dims;
  /// What its own attributes ask for; 0 if it has none.
  uint64_t Alignment = 0;
  /// Marked `unused` or `used`, or its uses may have been compiled out.
  bool MayBeUnused = false;
  SourceLoc Loc;
  /// Makes a shared pointer an array, or a per-thread array shared.
  Edit Fix;
  /// Of the element type.
  std::vector<MemberFact> Members;
  bool AtFileScope = false;
};

/// A number, if it is the same whenever the program gets there.
using Fixed = std::optional<uint64_t>;

/// A launch's sizes, in terms of the host's variables.
struct LaunchFormula {
  /// An integer argument, or a member of one that is a struct.
  struct Argument {
    unsigned Number = 0;
    uint64_t Offset = 0;
    unsigned Bits = 0;
    TermId Value = 0;
  };
  Formulas Terms;
  std::array<TermId, 3> Grid{}, Block{};
  TermId Bytes = 0;
  std::vector<Argument> Arguments;
  /// Conditions on those variables that hold at the launch.
  std::vector<TermId> Guards;
};

/// A `<<<>>>`, or a call of cudaLaunchKernel or its like.
struct LaunchFact {
  std::string Kernel;
  SourceLoc Loc;
  /// The call of the launching function that the constants came from, if any.
  SourceLoc Caller;
  std::array<Fixed, 3> Grid, Block;
  Fixed Bytes;
  /// One for each parameter of the kernel.
  std::vector<Fixed> Arguments;
  /// The most that cudaFuncSetAttribute is seen to allow this kernel: 0 if it
  /// is never called, and nothing if that cannot be told.
  Fixed OptIn;
  /// Whether its function may run without getting to it.
  bool Conditional = false;
  /// Spans the third argument, or is empty and stands where that would go.
  Edit BytesArgument;
  /// Whether the host tests or clamps what an unknown grid size is made of.
  bool GridMayBeBounded = false;
  /// Its Block is term 0 if it is not known.
  LaunchFormula Formula;
};

struct KernelFact {
  std::string Symbol;
  std::vector<std::string> Parameters;
  /// The integers in the parameters that are structs,
  /// each by its parameter's number and its offset, as "params.rows".
  struct Member {
    unsigned Number = 0;
    uint64_t Offset = 0;
    std::string Name;
  };
  std::vector<Member> Members;
};

struct SourceFacts {
  std::vector<UnitFlag> Flags;
  std::vector<std::string> UserFiles;
  std::vector<VariableFact> Shared, LocalArrays;
  std::vector<LaunchFact> Launches;
  std::vector<KernelFact> Kernels;
};

std::string encodeFacts(SourceFacts F);
/// Nothing if \p Bytes are damaged or of a later version.
std::optional<SourceFacts> decodeFacts(llvm::StringRef Bytes);

/// Holds encoded facts in the module's metadata.
void keepFacts(llvm::Module &M, llvm::StringRef Bytes);
SourceFacts keptFacts(const llvm::Module &M);
/// Returns whether there were any.
bool dropFacts(llvm::Module &M);

} // namespace smemguard

#endif
