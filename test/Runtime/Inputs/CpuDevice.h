// The device runtime on CPU threads: this stands in for device/Gpu.h.
#pragma once
#include "host/launch/Threads.h"
#include "smemguard/ABI.h"
#include <stdio.h>

namespace smemguard::gpu {

struct Registers {
  abi::Dim3 Thread, Block, BlockDim, GridDim;
  uint32_t DynamicBytes;
};
inline thread_local Registers Mine;
inline rt::Atomic<bool> Trapped;

inline abi::Dim3 thread() { return Mine.Thread; }
inline abi::Dim3 block() { return Mine.Block; }
inline abi::Dim3 blockDim() { return Mine.BlockDim; }
inline abi::Dim3 gridDim() { return Mine.GridDim; }
inline uint32_t dynamicBytes() { return Mine.DynamicBytes; }
inline uint32_t milliseconds() { return rt::milliseconds(); }

/// The threads of the launch that are not yet waiting or done. Naps last until
/// there are none, so that what a test sees does not depend on the scheduler.
inline int Running;
inline thread_local bool Settled;
inline void settle() {
  if (!Settled)
    __atomic_fetch_sub(&Running, Settled = true, __ATOMIC_ACQ_REL);
}

inline void trapAmidWarpgroups() {}
[[noreturn]] inline void trap() {
  Trapped = true;
  pthread_exit(nullptr);
}
inline void nap() {
  settle();
  do
    rt::sleepMicroseconds(500);
  while (rt::acquire(Running));
  if (Trapped)
    trap();
}

/// Like the GPU's, takes each argument at its natural alignment.
inline void print(const char *Format, void *Arguments) {
  auto At = reinterpret_cast<uintptr_t>(Arguments);
  auto Next = [&](auto Value) {
    At = (At + sizeof Value - 1) / sizeof Value * sizeof Value + sizeof Value;
    return reinterpret_cast<decltype(Value) *>(At)[-1];
  };
  for (; *Format; ++Format)
    if (*Format != '%')
      putchar(*Format);
    else if (*++Format == 's')
      fputs(Next(""), stdout);
    else if (*Format == 'u')
      printf("%u", Next(0u));
    else
      printf("%lld", Next(0ll)), Format += 2;
}

template <typename T>
T load(T &From) { return rt::acquire(From); }
template <typename T>
void store(T &To, T Value) { rt::release(To, Value); }
using rt::acquire;
using rt::release;
inline uint64_t fetchMax(uint64_t &Word, uint64_t Value) {
  return __atomic_fetch_max(&Word, Value, __ATOMIC_ACQ_REL);
}
inline uint64_t fetchAdd(uint64_t &Word, uint64_t Value) {
  return __atomic_fetch_add(&Word, Value, __ATOMIC_ACQ_REL);
}
inline uint64_t fetchAddInOrder(uint64_t &Word, uint64_t Value) { return fetchAdd(Word, Value); }
inline bool claim(uint32_t &Flag) {
  return !__atomic_exchange_n(&Flag, 1, __ATOMIC_ACQ_REL);
}

} // namespace smemguard::gpu
