//===- Taints.cpp - Follows values that nothing has written ---------------===//

#include "Block.h"

using namespace smemguard;
using namespace smemguard::shadow;

/// Indexed by an address's granule.
INLINED(uint32_t *, taints)
(Block *B, uint32_t Low, uint32_t High, uint32_t Plan) {
  return reinterpret_cast<uint32_t *>(reinterpret_cast<char *>(B) +
                                      Layout(Low, High, Plan).Taints) -
         (Low >> (Plan & ShiftMask));
}

/// A value with any good byte is good: the rest may be padding.
ENTRY(uint32_t, load_taint)
(Block *B, uint32_t Site, uint32_t Address, uint32_t Bytes) {
  Block *Owner = B->ownerOf(Address, Bytes);
  if (!Owner)
    return 0;
  uint32_t Taint = Unwritten;
  for (uint32_t Granule = B->granule(Address);
       Taint && Granule <= B->granule(Address + Bytes - 1); ++Granule)
    if (uint32_t Held = load(Owner->Taints[Granule]); Held < Taint)
      Taint = Held;
  return Taint == Unwritten ? Site << TaintAddressBits | Address : Taint;
}

/// \p Bytes is Unwritten for all that lies from \p Address on.
ENTRY(void, store_taint)
(Block *B, uint32_t Address, uint32_t Bytes, uint32_t Taint) {
  if (Bytes == Unwritten)
    Bytes = B->High - (Address & abi::WindowMask);
  if (Block *Owner = B->ownerOf(Address, Bytes))
    for (uint32_t Granule = B->granule(Address);
         Granule <= B->granule(Address + Bytes - 1); ++Granule)
      store(Owner->Taints[Granule], Taint);
}

/// Evenly spaced rows, which the lanes of a warp share out.
ENTRY(void, store_rows)
(Block *B, uint32_t Address, uint32_t RowBytes, uint32_t Rows,
 uint32_t Stride) {
  for (uint32_t Row = gpu::threadNumber() % 32; Row < Rows; Row += 32)
    __smemguard_shadow_store_taint(B, Address + Row * Stride, RowBytes, 0);
  gpu::syncLanes(AllLanes);
}

/// The same bytes of each block in \p Ranks.
ENTRY(void, store_multicast)
(Block *B, uint32_t Address, uint32_t Bytes, uint32_t Ranks) {
  for (uint32_t Rank = 0; Rank != B->Ranks; ++Rank)
    if (Ranks >> Rank & 1)
      __smemguard_shadow_store_taint(
          B, (Address & abi::WindowMask) | Rank << abi::WindowBits, Bytes, 0);
  B->fence();
}

/// A thread's own taints are valid once it has met one.
ENTRY(void, clear_taints)(Block *B, uint32_t *Slots, uint32_t Count) {
  store(B->IsSpecial, 1u);
  for (uint32_t I = 0; I != Count; ++I)
    Slots[I] = 0;
}

ENTRY(void, use_taint)(Block *B, uint32_t Taint, uint32_t Site, uint32_t Why) {
  report(*B, {abi::FaultKind::Uninit, Cause(Why),
              Taint & ((1 << TaintAddressBits) - 1), 0,
              Stamp::of(Taint >> TaintAddressBits, 0, 0, B->Rank),
              Stamp::of(Site, 0, 0, B->Rank)});
}
