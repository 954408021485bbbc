//===- Delivery.h - The device's end of the mailbox -------------*- C++ -*-===//

#ifndef SMEMGUARD_RUNTIME_DEVICE_DELIVERY_H
#define SMEMGUARD_RUNTIME_DEVICE_DELIVERY_H

// The tests supply a GPU of their own.
#ifdef __NVPTX__
#include "Gpu.h"
#endif

#define INLINE [[gnu::always_inline]] static inline

// NOLINTNEXTLINE(misc-definitions-in-headers): it is weak.
[[gnu::weak]] smemguard::abi::Mailbox *TheMailbox asm(SMEMGUARD_MAILBOX_SYMBOL);

namespace smemguard::abi {

/// How long the host gets to answer.
constexpr uint32_t PatienceMs = 10000;

/// Says where in the grid the thread is.
INLINE void fillLaunch(Fault &F) {
  F.Thread = gpu::thread();
  F.Block = gpu::block();
  F.BlockDim = gpu::blockDim();
  F.GridDim = gpu::gridDim();
  F.DynamicBytes = gpu::dynamicBytes();
}

INLINE void sendChunk(Mailbox &Box, const Tables &T) {
  auto *Words = reinterpret_cast<const uint64_t *>(&T);
  uint32_t From = gpu::load(Box.ChunkAt) / 8;
  for (uint32_t I = 0; I != Mailbox::ChunkBytes / 8 && From + I < T.Size / 8;
       ++I)
    Box.Chunk[I] = Words[From + I];
}

/// Returns whether the host has the report, and then keeps the box locked.
template <typename Filler>
INLINE bool deliver(Mailbox *Box, const Tables &T, Filler Fill) {
  if (!Box)
    return false;
  uint32_t Start = gpu::milliseconds();
  for (;; gpu::nap()) {
    if (!gpu::load(Box->Open) || gpu::milliseconds() - Start > PatienceMs)
      return false;
    if (gpu::claim(Box->Lock))
      break;
  }
  Fill(*Box);
  for (;;) {
    gpu::release(Box->Next, Turn::Posted);
    Start = gpu::milliseconds();
    Turn Next;
    while ((Next = gpu::acquire(Box->Next)) == Turn::Posted ||
           Next == Turn::Printing) {
      if (gpu::milliseconds() - Start > PatienceMs) {
        // A late answer could be taken for the answer to another fault.
        gpu::store(Box->Open, 0u);
        return Next == Turn::Printing;
      }
      gpu::nap();
    }
    if (Next == Turn::Idle)
      return true;
    sendChunk(*Box, T);
  }
}

} // namespace smemguard::abi

#endif
