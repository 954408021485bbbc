//===- Boxes.h - Looks up the box of a tensor map ---------------*- C++ -*-===//

#ifndef SMEMGUARD_RUNTIME_DEVICE_BOXES_H
#define SMEMGUARD_RUNTIME_DEVICE_BOXES_H

#include "Delivery.h"

// NOLINTBEGIN(misc-definitions-in-headers): only Report.cpp includes this.
[[gnu::weak]] smemguard::abi::BoxTable TheBoxes asm(SMEMGUARD_BOXES_SYMBOL);

/// Returns \p Known unless that is 0. The pass inlines this.
extern "C" uint32_t __smemguard_find_box(uint64_t *Map, uint32_t Known,
                                         uint32_t Notice) {
  using namespace smemguard;
  using abi::BoxTable;
  if (__builtin_expect(Known || !Map, true))
    return Known;
  uint64_t Hash = BoxTable::hash([&](unsigned I) { return gpu::load(Map[I]); });
  uint32_t Box = 0;
#pragma unroll
  for (unsigned I = 0; I != BoxTable::Ways; ++I)
    if (uint64_t Entry = gpu::load(TheBoxes.bucket(Hash)[I]);
        (Entry ^ Hash) <= BoxTable::Box)
      Box = Entry & BoxTable::Box;
  if (Box)
    return Box;
  // Stores to the host queue up, so each line makes only a few.
  static uint64_t Noticed asm("__smemguard_noticed");
  uint64_t Bit = uint64_t(1) << Notice % 64, Earlier = gpu::load(Noticed);
  if (abi::Mailbox *To = gpu::load(TheMailbox);
      To && Notice && !(Earlier & Bit)) {
    gpu::store(To->UnseenMap, Notice);
    gpu::store(Noticed, Earlier | Bit);
  }
  return BoxTable::Unseen;
}
// NOLINTEND(misc-definitions-in-headers)

#endif
