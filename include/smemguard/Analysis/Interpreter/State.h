//===- State.h - What the interpreter knows of a thread ---------*- C++ -*-===//

#ifndef SMEMGUARD_ANALYSIS_INTERPRETER_STATE_H
#define SMEMGUARD_ANALYSIS_INTERPRETER_STATE_H

#include "smemguard/Analysis/Memory/SharedVariables.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/KnownBits.h"
#include <vector>

namespace llvm {
class AllocaInst;
class DataLayout;
class Instruction;
class Operator;
class Type;
} // namespace llvm

namespace smemguard {

/// What a value was computed from.
enum Taint : unsigned {
  FromThread = 1,
  FromBlock = 2,
  /// From blockIdx, with no remainder, mask or minimum since.
  Grows = 4,
  /// May be otherwise the next time that its instruction runs.
  Varying = 8,
  /// From a size that was made up.
  Guessed = 16,
  /// Of a pointer: it points to neither shared memory nor the stack.
  Global = 32,
  /// From what global memory holds.
  FromData = 64,
  /// From threadIdx.y or threadIdx.z.
  FromRow = 128,
  /// An Observer's own. They go wherever the value has a sure effect.
  Marks = 0xffff0000,
};

/// A value. An aggregate is a pointer to a copy of its bytes.
struct Datum {
  /// An integer or, for an address, its offset into Var or Object.
  llvm::KnownBits Bits{1};
  const SharedVariable *Var = nullptr;
  /// A number from Stack::allocate(), or 0.
  unsigned Object = 0;
  unsigned Taints = 0;
  /// The store that made a pointer variable of the start of Var, if one did.
  const llvm::Instruction *Name = nullptr;

  static Datum unknown(const llvm::Type &Ty, unsigned Taints = 0);
  static Datum integer(const llvm::Type &Ty, uint64_t N, unsigned Taints = 0);
  /// Keeps only what would be so however the thread had got here.
  void generalise() {
    if (!isAddress() || (Taints & Varying))
      Bits.resetAll();
  }
  bool isAddress() const { return Var || Object; }
  std::optional<int64_t> offset() const;
  /// Nothing for an address.
  std::optional<uint64_t> number() const;
};

/// A thread's own memory. An object whose address goes where we cannot follow
/// has escaped, and reads as unknown from then on; so a store through an
/// unknown pointer changes nothing that is known.
class Stack {
public:
  explicit Stack(llvm::function_ref<void(const llvm::AllocaInst &)> OnLoss)
      : OnLoss(OnLoss) {}

  /// \p Slot is null for the copy of an aggregate. What is stored in an object
  /// is Varying, unless the object is \p AssignedOnce.
  Datum allocate(const llvm::AllocaInst *Slot, bool AssignedOnce = false);
  const llvm::AllocaInst *slotOf(const Datum &Pointer) const;
  size_t size() const { return Objects.size(); }
  void release(size_t Size) { Objects.resize(Size); }

  Datum load(const Datum &Pointer, llvm::Type &Ty, const llvm::DataLayout &DL);
  void store(const Datum &Pointer, const Datum &Value, llvm::Type &Ty,
             const llvm::DataLayout &DL);
  void copy(const Datum &To, const Datum &From, std::optional<uint64_t> Bytes);

  /// Whether \p Pointer's object may lead to shared memory.
  bool mayHoldAddress(const Datum &Pointer);

  /// Makes all that \p Pointer's object holds unknown.
  void forget(const Datum &Pointer);
  /// Loses the objects whose addresses \p Pointer's object holds.
  void losePointees(const Datum &Pointer);
  void lose(const Datum &Pointer);
  /// Makes unknown all but the addresses that are the same every time.
  void generalise();

private:
  struct Cell {
    int64_t Offset;
    uint64_t Bytes;
    Datum Value;
    bool overlaps(int64_t Start, uint64_t Size) const;
  };
  struct Object {
    const llvm::AllocaInst *Slot = nullptr;
    bool AssignedOnce = false, Escaped = false;
    llvm::SmallVector<Cell, 1> Cells;
  };

  Object *find(const Datum &Pointer);
  void write(const Datum &Pointer, uint64_t Bytes, llvm::ArrayRef<Cell> Cells);

  std::vector<Object> Objects;
  llvm::function_ref<void(const llvm::AllocaInst &)> OnLoss;
};

/// The result of \p Op, an instruction or constant that does not touch memory.
/// No-wrap flags are not trusted.
Datum compute(const llvm::Operator &Op, llvm::ArrayRef<Datum> Operands,
              const llvm::DataLayout &DL);

/// \p Value at the width of \p Ty.
Datum resize(Datum Value, const llvm::Type &Ty, bool Signed = false);

} // namespace smemguard

#endif
