//===- AccessList.cpp - Hands accesses to the runtime ---------------------===//

#include "AccessList.h"

using namespace llvm;
using namespace smemguard;
using shadow::Doubtful;

AccessList::AccessList(ShadowCode &B, Function &F)
    : B(B),
      Array(new AllocaInst(B.getInt8Ty(), 0, nullptr, Align::Of<Doubtful>(), "",
                           F.front().begin())) {}

void AccessList::add(ArrayRef<Value *> Fields) {
  static constexpr unsigned Offsets[] = {
      offsetof(Doubtful, Access), offsetof(Doubtful, Address),
      offsetof(Doubtful, Bytes), offsetof(Doubtful, Value[0]),
      offsetof(Doubtful, Value[1])};
  for (auto [Field, Offset] : zip_first(Fields, Offsets))
    B.CreateStore(Field,
                  B.CreateConstGEP1_32(B.getInt8Ty(), Array,
                                       Length * sizeof(Doubtful) + Offset));
  Room = std::max(Room, ++Length);
  Array->setAllocatedType(
      ArrayType::get(B.getInt8Ty(), Room * sizeof(Doubtful)));
  if (Length == Longest)
    flush();
}

void AccessList::add(const DataAccess &A, Value *Address, Value *Bytes,
                     Value *Stored) {
  SmallVector<Value *> Fields{B.describe(A, Stored), Address, Bytes};
  if (Stored)
    Fields.append({B.bitsOf(Stored, 0, 64), B.bitsOf(Stored, 64, 64)});
  add(Fields);
}

void AccessList::flush() {
  if (unsigned Count = std::exchange(Length, 0))
    B.call("access_list", {B.S.Block, B.clock(), Array, B.getInt32(Count)});
}
