//===- Patterns.cpp - Remembers which blocks have been checked ------------===//
//
// A key is a hash of all that decides a block's accesses; Shadow/Pattern.h says
// more. Its slot has the blocks that have been checked in its lowest bits.
//
//===----------------------------------------------------------------------===//

#include "Block.h"

using namespace smemguard;
using namespace smemguard::shadow;

/// A race can go unseen in one block, by the order in which its threads ran.
constexpr uint64_t Enough = 7;

INLINED(uint64_t, add_to_key)(uint64_t Key, uint64_t Value) {
  uint64_t Mixed = (Key ^ Value) * 0x9e3779b97f4a7c15;
  return Key ? (Mixed ^ Mixed >> 29) * 0xbf58476d1ce4e5b9 | Enough : 0;
}

INLINED(uint64_t, start_key)() {
  abi::Dim3 Shape = gpu::blockDim();
  return __smemguard_inline_add_to_key(1, uint64_t(gpu::dynamicBytes()) << 40 |
                                              uint64_t(Shape.Z) << 32 |
                                              Shape.Y << 16 | Shape.X << 1);
}

/// \p Votes threads of the block find a condition true.
INLINED(uint64_t, add_vote)(uint64_t Key, uint32_t Votes) {
  return Votes && Votes != gpu::threadCount()
             ? 0
             : __smemguard_inline_add_to_key(Key, Votes);
}

INLINE uint64_t *slotOf(uint64_t *Seen, uint64_t Key) {
  return Seen + (Key >> 48) % PatternSlots;
}

/// The multiprocessor's cache may be behind, but never ahead.
INLINED(uint32_t, is_known)(uint64_t *Seen, uint64_t Key) {
  uint64_t &Slot = *slotOf(Seen, Key);
  return Key && (load(Slot) == Key || gpu::load(Slot) == Key);
}

INLINED(void, name_pattern)(Block *B, uint64_t *Seen, uint64_t Key) {
  if (Key && !gpu::threadNumber())
    B->Seen = slotOf(Seen, Key), B->Key = Key;
}

void shadow::notePattern(Block &B) {
  if (!B.Seen || load(B.DependsOnData) || load(B.Stopped))
    return;
  uint64_t Old = gpu::load(*B.Seen);
  if ((Old | Enough) != B.Key)
    gpu::store(*B.Seen, B.Key - Enough + 1);
  else if (Old != B.Key)
    gpu::store(*B.Seen, Old + 1);
}
