//===- Patterns.cpp - Remembers which blocks have been checked ------------===//
//
// A key is a hash of all that decides a block's accesses; Shadow/Pattern.h says
// more. Its slot has, in its lowest bits, the blocks that have been checked.
//
// The slot is chosen by the launch alone. So blocks that differ in conditions
// compete for it, and it goes to those that are in the majority.
//
//===----------------------------------------------------------------------===//

#include "Block.h"

using namespace smemguard;
using namespace smemguard::shadow;

/// A race can go unseen in one block, by the order in which its threads ran.
constexpr uint64_t Enough = 7;

INLINED(uint64_t, add_to_key)(uint64_t Key, uint64_t Value) {
  return (__builtin_rotateleft64(Key, 32) ^ Value) * 0x9e3779b97f4a7c15;
}

INLINED(uint64_t, start_key)() {
  abi::Dim3 Shape = gpu::blockDim();
  return __smemguard_inline_add_to_key(
      0, uint64_t(gpu::dynamicBytes() << 8 | Shape.Z) << 32 | Shape.Y << 16 |
             Shape.X);
}

INLINED(uint64_t *, slot_of)(uint64_t *Seen, uint64_t LaunchKey) {
  return Seen + (LaunchKey >> 48) % PatternSlots;
}

/// Whether the block has one dimension, and no more than \p Most threads.
INLINED(uint32_t, is_row)(uint32_t Most) {
  abi::Dim3 Shape = gpu::blockDim();
  return Shape.Y * Shape.Z == 1 && Shape.X <= Most;
}

/// The whole block votes on this. It must not branch on the slot: ptxas takes
/// a load from one address to give a warp one value, and would not bring the
/// lanes together again if a store came between them.
INLINED(uint32_t, is_known)(uint64_t *Slot, uint64_t Key, uint32_t FromCache) {
  return (FromCache ? load(*Slot) : gpu::load(*Slot)) == (Key | Enough);
}

/// Whether the block may yet stand for others.
INLINED(uint32_t, can_stand)(Block *B) {
  return B->Seen && !load(B->IsSpecial);
}
INLINED(void, stand_alone)(Block *B) { store(B->IsSpecial, 1u); }

void shadow::namePattern(Block &B, uint64_t *Slot, uint64_t Key) {
  if (!gpu::threadNumber())
    B.Seen = Slot, B.Key = Key | Enough;
  gpu::syncBlock();
  // Threads differ in a block that lies across an edge.
  if (load(B.Key) != (Key | Enough))
    store(B.IsSpecial, 1u);
}

void shadow::notePattern(Block &B) {
  if (!B.Seen || load(B.IsSpecial) || load(B.Stopped))
    return;
  uint64_t Old = gpu::load(*B.Seen);
  if ((Old | Enough) != B.Key)
    gpu::store(*B.Seen, Old & Enough ? Old - 1 : B.Key - Enough + 1);
  else if (Old != B.Key)
    gpu::store(*B.Seen, Old + 1);
}
