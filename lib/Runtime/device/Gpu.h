//===- Gpu.h - The GPU operations that the device runtime uses --*- C++ -*-===//
//
// Written as PTX so that the bitcode suits every architecture from sm_70 on.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_RUNTIME_DEVICE_GPU_H
#define SMEMGUARD_RUNTIME_DEVICE_GPU_H

#include "smemguard/ABI.h"

extern "C" int vprintf(const char *Format, void *Arguments);

namespace smemguard::gpu {

// Volatile, so that a value is read again rather than kept in a register.
#define SMEMGUARD_REGISTER(Name)                                               \
  ({                                                                           \
    uint32_t Value;                                                            \
    asm volatile("mov.u32 %0, %%" Name ";" : "=r"(Value));                     \
    Value;                                                                     \
  })
#define SMEMGUARD_DIM3(Name)                                                   \
  {SMEMGUARD_REGISTER(Name ".x"), SMEMGUARD_REGISTER(Name ".y"),               \
   SMEMGUARD_REGISTER(Name ".z")}

inline abi::Dim3 thread() { return SMEMGUARD_DIM3("tid"); }
inline abi::Dim3 block() { return SMEMGUARD_DIM3("ctaid"); }
inline abi::Dim3 blockDim() { return SMEMGUARD_DIM3("ntid"); }
inline abi::Dim3 gridDim() { return SMEMGUARD_DIM3("nctaid"); }
inline uint32_t dynamicBytes() {
  return SMEMGUARD_REGISTER("dynamic_smem_size");
}

/// A clock that wraps, in units of 2^20 ns.
inline uint32_t milliseconds() {
  uint64_t Time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(Time));
  return Time >> 20;
}

/// Lets other threads run, those of this warp too.
inline void nap() { asm volatile("nanosleep.u32 50000;" ::: "memory"); }

[[noreturn]] inline void trap() { __builtin_trap(); }
/// ptxas serialises wgmma if a thread can trap while one is under way, and one
/// thread cannot wait for it alone. brkpt ends the kernel before the wait.
inline void trapAmidWarpgroups() {
  asm volatile("brkpt; wgmma.wait_group.sync.aligned 0;" ::: "memory");
}
inline void print(const char *Format, void *Arguments) {
  vprintf(Format, Arguments);
}

template <typename T> T load(T &From) {
  return *static_cast<volatile T *>(&From);
}
template <typename T> void store(T &To, T Value) {
  *static_cast<volatile T *>(&To) = Value;
}

// These order accesses, since a fence anywhere in a kernel makes ptxas have all
// its global atomics return a value.
template <typename T> T acquire(T &From) {
  static_assert(sizeof(T) == sizeof(uint32_t));
  uint32_t Value;
  asm volatile("ld.acquire.sys.b32 %0, [%1];"
               : "=r"(Value)
               : "l"(&From)
               : "memory");
  return T(Value);
}
template <typename T> void release(T &To, T Value) {
  static_assert(sizeof(T) == sizeof(uint32_t));
  asm volatile("st.release.sys.b32 [%0], %1;" ::"l"(&To), "r"(Value)
               : "memory");
}

inline uint64_t fetchMax(uint64_t &Word, uint64_t Value) {
  asm volatile("atom.max.u64 %0, [%1], %0;"
               : "+l"(Value)
               : "l"(&Word)
               : "memory");
  return Value;
}
inline uint64_t fetchAdd(uint64_t &Word, uint64_t Value) {
  asm volatile("atom.add.u64 %0, [%1], %0;"
               : "+l"(Value)
               : "l"(&Word)
               : "memory");
  return Value;
}
/// The same, and both acquires and releases.
inline uint64_t fetchAddInOrder(uint64_t &Word, uint64_t Value) {
  asm volatile("atom.acq_rel.sys.add.u64 %0, [%1], %0;"
               : "+l"(Value)
               : "l"(&Word)
               : "memory");
  return Value;
}
/// Sets \p Flag, and returns whether it was clear.
inline bool claim(uint32_t &Flag) {
  uint32_t Old;
  asm volatile("atom.acquire.gpu.exch.b32 %0, [%1], 1;"
               : "=r"(Old)
               : "l"(&Flag)
               : "memory");
  return !Old;
}

} // namespace smemguard::gpu

#endif
