//===- Stack.cpp - The interpreted thread's own memory --------------------===//

#include "smemguard/Analysis/Interpreter/State.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace smemguard;

/// Cells are searched one by one, and few indices come out of large arrays.
static constexpr size_t MaxCells = 48;

bool Stack::Cell::overlaps(int64_t Start, uint64_t Size) const {
  return Offset < Start ? uint64_t(Start) - uint64_t(Offset) < Bytes
                        : uint64_t(Offset) - uint64_t(Start) < Size;
}

Datum Stack::allocate(const AllocaInst *Slot, bool AssignedOnce) {
  Objects.push_back({Slot, AssignedOnce});
  return {KnownBits::makeConstant(APInt(64, 0)), nullptr,
          unsigned(Objects.size())};
}

Stack::Object *Stack::find(const Datum &Pointer) {
  if (!Pointer.Object || Pointer.Object > Objects.size())
    return nullptr;
  Object &O = Objects[Pointer.Object - 1];
  return O.Escaped ? nullptr : &O;
}

const AllocaInst *Stack::slotOf(const Datum &Pointer) const {
  return Pointer.Object && Pointer.Object <= Objects.size()
             ? Objects[Pointer.Object - 1].Slot
             : nullptr;
}

void Stack::lose(const Datum &Pointer) {
  SmallVector<Object *, 4> Work{find(Pointer)};
  while (!Work.empty()) {
    Object *O = Work.pop_back_val();
    if (!O || std::exchange(O->Escaped, true))
      continue;
    if (O->Slot)
      OnLoss(*O->Slot);
    for (const Cell &C : O->Cells)
      Work.push_back(find(C.Value));
  }
}

bool Stack::mayHoldAddress(const Datum &Pointer) {
  Object *O = find(Pointer);
  return !O || !O->Slot || O->Slot->getAllocatedType()->isStructTy() ||
         any_of(O->Cells, [](const Cell &C) { return C.Value.isAddress(); });
}

void Stack::losePointees(const Datum &Pointer) {
  if (Object *O = find(Pointer))
    for (const Cell &C : O->Cells)
      lose(C.Value);
}

void Stack::forget(const Datum &Pointer) {
  losePointees(Pointer);
  if (Object *O = find(Pointer))
    O->Cells.clear();
}

void Stack::generalise() {
  for (Object &O : Objects)
    for (Cell &C : O.Cells)
      C.Value.generalise();
}

/// \p Cells have offsets from \p Pointer.
void Stack::write(const Datum &Pointer, uint64_t Bytes, ArrayRef<Cell> Cells) {
  Object *O = find(Pointer);
  std::optional<int64_t> Start = Pointer.offset();
  if (O && Start)
    erase_if(O->Cells,
             [&](const Cell &C) { return C.overlaps(*Start, Bytes); });
  else
    forget(Pointer);
  for (Cell C : Cells) {
    if (!O || !Start || O->Cells.size() == MaxCells) {
      lose(C.Value);
      continue;
    }
    C.Offset = int64_t(uint64_t(*Start) + C.Offset);
    if (!O->AssignedOnce && C.Value.isAddress())
      C.Value.Taints |= Varying;
    O->Cells.push_back(C);
  }
  // The object may escape with one value, and so may those stored after it.
  if (O && O->Escaped)
    for (const Cell &C : Cells)
      lose(C.Value);
}

void Stack::copy(const Datum &To, const Datum &From,
                 std::optional<uint64_t> Bytes) {
  Object *Source = find(From);
  std::optional<int64_t> Start = From.offset();
  SmallVector<Cell, 4> Cells;
  if (Source && Start && Bytes) {
    for (const Cell &C : Source->Cells) {
      if (!C.overlaps(*Start, *Bytes))
        continue;
      if (C.Offset >= *Start && C.Offset - *Start + C.Bytes <= *Bytes)
        Cells.push_back({C.Offset - *Start, C.Bytes, C.Value});
      else
        lose(C.Value);
    }
  } else {
    losePointees(From);
  }
  if (Bytes)
    write(To, *Bytes, Cells);
  else
    forget(To);
}

static uint64_t sizeOf(Type &Ty, const DataLayout &DL) {
  return DL.getTypeStoreSize(&Ty).getKnownMinValue();
}

Datum Stack::load(const Datum &Pointer, Type &Ty, const DataLayout &DL) {
  Datum Result = Datum::unknown(Ty);
  Object *O = find(Pointer);
  if (!O)
    return Result;
  uint64_t Bytes = sizeOf(Ty, DL);
  if (Ty.isAggregateType()) {
    Result = allocate(nullptr);
    copy(Result, Pointer, Bytes);
    return Result;
  }
  std::optional<int64_t> Start = Pointer.offset();
  for (const Cell &C : O->Cells) {
    if (Start && !C.overlaps(*Start, Bytes))
      continue;
    if (Start == C.Offset && Bytes == C.Bytes &&
        C.Value.Bits.getBitWidth() == Result.Bits.getBitWidth() &&
        (C.Value.Object ? Ty.isPointerTy() : Ty.isIntOrPtrTy())) {
      Result = C.Value;
      Result.Taints |= Pointer.Taints;
      return Result;
    }
    if (Start == C.Offset && Bytes == C.Bytes)
      Result.Taints |= C.Value.Taints & (Marks | FromData);
    lose(C.Value);
  }
  return Result;
}

void Stack::store(const Datum &Pointer, const Datum &Value, Type &Ty,
                  const DataLayout &DL) {
  uint64_t Bytes = sizeOf(Ty, DL);
  if (Ty.isAggregateType())
    copy(Pointer, Value, Bytes);
  else if (Value.isAddress() || Value.Taints || !Value.Bits.isUnknown())
    write(Pointer, Bytes, Cell{0, Bytes, Value});
  else
    write(Pointer, Bytes, {});
}
