//===- Objects.cpp - What stack objects and aggregates hold ---------------===//

#include "smemguard/Analysis/Memory/Objects.h"
#include "llvm/IR/DataLayout.h"

using namespace llvm;
using namespace smemguard;

/// A class with more cells than this puts further ones at any offset.
static constexpr unsigned MaxCells = 64;
/// Leaves room to add two offsets.
static constexpr int64_t Far = int64_t(1) << 60;

bool smemguard::canHoldAddress(const Type *Ty) {
  return Ty->isPointerTy() || Ty->isIntegerTy(32) || Ty->isIntegerTy(64);
}

Objects::Cell Objects::cellAt(const Origin &Place, Length Bytes) {
  if (!Place.Offset || !isInt<32>(*Place.Offset))
    return {-Far, Far};
  return {*Place.Offset,
          Bytes && isUInt<32>(*Bytes) ? *Place.Offset + int64_t(*Bytes) : Far};
}

unsigned Objects::find(unsigned Object) const {
  while (Classes[Object].Parent != Object)
    Object = Classes[Object].Parent;
  return Object;
}

Origin Objects::startOf(Value &Owner) {
  auto [It, New] = Numbers.try_emplace(&Owner, Classes.size());
  if (New)
    Classes.push_back(
        {It->second, !Owner.getType()->isPointerTy(), false, {&Owner}});
  return {{}, 0, It->second, 0};
}

bool Objects::join(Origin &Into, const Origin &From) {
  bool Changed = Into.add(From);
  if (!From.Object)
    return Changed;
  if (!Into.Object) {
    Into.Object = From.Object;
    Into.Offset = From.Offset;
    return true;
  }
  if (Into.Object != From.Object)
    ToMerge.emplace_back(Into.Object, From.Object);
  if (!Into.Offset || Into.Offset == From.Offset)
    return Changed;
  Into.Offset.reset();
  return true;
}

void Objects::escape(const Origin &Place) {
  if (Place.Object)
    ToEscape.push_back(Place.Object);
}

/// The class that an access at \p Place touches, if any. A pointer that may as
/// well be to an unknown object on the stack cannot be told apart at run time.
Objects::Class *Objects::enter(const Origin &Place) {
  if (!Place.Object)
    return nullptr;
  Class &C = Classes[classOf(Place)];
  if (!C.IsAggregateValue && (Place.Flags & ~Origin::Other))
    escape(Place);
  return &C;
}

void Objects::add(Class &To, Cell New) {
  if (To.Escaped)
    escape(New.Held);
  auto Find = [&] {
    return find_if(To.Cells, [&](const Cell &C) {
      return std::tie(C.Begin, C.End, C.Width, C.IsPointer) ==
             std::tie(New.Begin, New.End, New.Width, New.IsPointer);
    });
  };
  Cell *Same = Find();
  if (Same == To.Cells.end() && To.Cells.size() >= MaxCells) {
    New.Begin = -Far;
    New.End = Far;
    Same = Find();
  }
  if (Same == To.Cells.end())
    To.Cells.push_back(std::move(New));
  else if (!join(Same->Held, New.Held))
    return;
  Work.insert_range(To.Readers);
}

void Objects::store(const Origin &Place, Cell New) {
  Class *C = enter(Place);
  // The members of an aggregate value go nowhere else.
  if ((Place.Flags || !Place.Variables.empty()) && !(C && C->IsAggregateValue))
    escape(New.Held);
  if (C)
    add(*C, std::move(New));
}

void Objects::write(const Origin &Place, const Value &Stored, const Origin &Of,
                    const DataLayout &DL) {
  Type *Ty = Stored.getType();
  uint64_t Bytes = DL.getTypeStoreSize(Ty).getKnownMinValue();
  Cell New = cellAt(Place, Bytes);
  New.Width = canHoldAddress(Ty) ? Bytes : 0;
  New.IsPointer = Ty->isPointerTy();
  New.Held = Of;
  if (!Of.empty())
    store(Place, std::move(New));
}

Origin Objects::read(const Origin &Place, Instruction &Reader) {
  Origin Result;
  Class *C = enter(Place);
  if (Place.Flags || !Place.Variables.empty() || (C && C->Escaped))
    Result.Flags = Origin::Hidden;
  if (!C)
    return Result;
  C->Readers.insert(&Reader);
  Type *Ty = Reader.getType();
  uint64_t Bytes =
      Reader.getDataLayout().getTypeStoreSize(Ty).getKnownMinValue();
  Cell Wanted = cellAt(Place, Bytes);
  for (const Cell &Has : C->Cells) {
    if (Has.End <= Wanted.Begin || Wanted.End <= Has.Begin)
      continue;
    bool Exact = Has.End - Has.Begin == Has.Width && Place.Offset;
    // An integer that may merely lie beside a pointer is not taken for it.
    if (canHoldAddress(Ty) && Has.Width == Bytes &&
        (Exact ? Has.Begin == Wanted.Begin
               : Ty->isPointerTy() || !Has.IsPointer)) {
      join(Result, Has.Held);
      if (!Has.IsPointer && Has.Held.Flags)
        Result.Flags |= Origin::Hidden;
      continue;
    }
    Result.Flags |= Origin::Hidden;
    escape(Has.Held);
    if (Has.Held.mayBeShared())
      Reinterpreting.insert(&Reader);
  }
  return Result;
}

void Objects::copy(const Origin &To, const Origin &From, Length Bytes,
                   Instruction &Reader) {
  Cell Target = cellAt(To, Bytes), Source = cellAt(From, Bytes);
  Class *C = enter(From);
  if (From.Flags || !From.Variables.empty() || (C && C->Escaped))
    store(To, {Target.Begin, Target.End, 0, false, {{}, Origin::Hidden}});
  if (!C)
    return;
  C->Readers.insert(&Reader);
  for (Cell Has : to_vector(C->Cells)) {
    if (Has.End <= Source.Begin || Source.End <= Has.Begin)
      continue;
    if (Source.Begin == -Far || Target.Begin == -Far) {
      Has.Begin = Target.Begin;
      Has.End = Target.End;
    } else {
      int64_t Shift = Target.Begin - Source.Begin;
      Has.Begin = std::max(Has.Begin, Source.Begin) + Shift;
      Has.End = std::min(std::min(Has.End, Source.End) + Shift, Far);
    }
    store(To, std::move(Has));
  }
}

void Objects::merge(unsigned A, unsigned B) {
  if (Classes[A].Owners.size() < Classes[B].Owners.size())
    std::swap(A, B);
  Class &Kept = Classes[A];
  Class Gone = std::exchange(Classes[B], {A});
  append_range(Kept.Owners, Gone.Owners);
  for (Cell &C : Gone.Cells)
    add(Kept, std::move(C));
  Work.insert_range(Gone.Readers);
  Kept.Readers.insert_range(Gone.Readers);
  if (Gone.Escaped)
    ToEscape.push_back(A);
}

void Objects::settle() {
  while (!ToMerge.empty() || !ToEscape.empty()) {
    if (!ToMerge.empty()) {
      auto [A, B] = ToMerge.pop_back_val();
      if (find(A) != find(B))
        merge(find(A), find(B));
      continue;
    }
    Class &C = Classes[find(ToEscape.pop_back_val())];
    if (std::exchange(C.Escaped, true))
      continue;
    Work.insert_range(C.Readers);
    for (const Cell &Has : C.Cells)
      escape(Has.Held);
  }
}

bool Objects::isPrivate(const Origin &Place) const {
  const Class &C = Classes[classOf(Place)];
  return Place.Object && !C.Escaped &&
         (C.IsAggregateValue || (!Place.Flags && Place.Variables.empty()));
}

bool Objects::holdsShared(const Origin &Place) const {
  return any_of(Classes[classOf(Place)].Cells,
                [](const Cell &Has) { return Has.Held.mayBeShared(); });
}

bool Objects::holdsVariable(const Origin &Place) const {
  const Class &C = Classes[classOf(Place)];
  return !C.Escaped && any_of(C.Cells, [](const Cell &Has) {
    return !Has.Held.Variables.empty();
  });
}
