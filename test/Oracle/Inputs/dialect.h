// What random kernels are written in. On the device it is plain CUDA. In the
// oracle a pointer carries its variable, and every access is tested by itself:
// a bad one is noted and skipped, and reads as zero.
#pragma once

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long u64;
typedef u32 v2 __attribute__((ext_vector_type(2)));
typedef u32 v4 __attribute__((ext_vector_type(4)));

#define NOINLINE __attribute__((noinline))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#ifdef __CUDA__
#define KERNEL extern "C" __attribute__((global))
#define DEVICE __attribute__((device))
#define STATIC(name, slot, bytes) __attribute__((shared, aligned(16))) char name##_slot##slot[bytes]
#define DYNAMIC(name, slot) extern __attribute__((shared, aligned(16))) char name##_slot##slot[]
#define VAR(name, slot, bytes) ((Ptr)name##_slot##slot)
#define GLOBAL(p) (p)
#define TX ((u32)__nvvm_read_ptx_sreg_tid_x())
#define TY ((u32)__nvvm_read_ptx_sreg_tid_y())
#define BX ((u32)__nvvm_read_ptx_sreg_ntid_x())
#define BY ((u32)__nvvm_read_ptx_sreg_ntid_y())
#define BLOCK ((u32)__nvvm_read_ptx_sreg_ctaid_x())
#define BARRIER() __syncthreads()
#define FROM_LANE_0(v) __nvvm_shfl_sync_idx_i32(~0u, v, 0, 31)
#define TICK()
#define RECURS()

typedef char *Ptr;
typedef __attribute__((address_space(3))) char *SharedPtr;
DEVICE u32 dynamicBytes() asm("llvm.nvvm.read.ptx.sreg.dynamic_smem_size");

#define BITS(p) ((u64)(p))
#define WINDOW(p) ((u32)(u64)(SharedPtr)(p))
#define FROM_BITS(p, bits) ((Ptr)(bits))
#define FROM_WINDOW(p, bits) ((Ptr)(SharedPtr)(u64)(u32)(bits))
#define AT(T, p, i) ((Ptr)((T *)(p) + (i)))
#define PART(p, bytes) (p)
#define STATED(p, bytes) smemguard_part(p, bytes)
#define MEMBER(S, p, name) ((Ptr)layout<S>(p)->name)
DEVICE inline Ptr smemguard_part(Ptr Start, u64) { return Start; }
template <class S>
DEVICE S *layout(Ptr P) { return (S *)P; }
#define LOAD(T, p, i) (((T *)(p))[i])
#define STORE(T, p, i, v) (((T *)(p))[i] = (T)(v))
#define ATOMIC(p, i, v) __atomic_fetch_add((u32 *)(p) + (i), v, __ATOMIC_RELAXED)
#define FILL(p, n) __builtin_memset(p, 7, n)
#define COPY(p, q, n) __builtin_memmove(p, q, n)
#define STORE_IF(c, p, v) asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; @p st.shared.u32 [%1+4], %2; }" ::"r"((u32)(c)), "r"(WINDOW(p)), "r"(v) : "memory")

#else
#include "machine.h"

#define KERNEL extern "C"
#define DEVICE
#define STATIC(name, slot, bytes)
#define DYNAMIC(name, slot)
#define VAR(name, slot, bytes) (Ptr{addressOf(slot), addressOf(slot), bytes})
#define GLOBAL(p) (Ptr{(u64)(p), (u64)State.Global, sizeof State.Global})
#define TX (State.Thread % State.L.X)
#define TY (State.Thread / State.L.X)
#define BX ((u32)State.L.X)
#define BY ((u32)State.L.Y)
#define BLOCK ((u32)State.L.Block)
#define BARRIER()
extern "C" int nvvm_shfl_sync_idx_i32(unsigned, int, int, int);
#define FROM_LANE_0(v) nvvm_shfl_sync_idx_i32(~0u, v, 0, 31)
#define RECURS() (State.Recurs = true)
#define TICK() (++State.Steps > 30000 ? giveUp() : void())

struct Ptr {
  u64 Address, Start;
  u32 Limit;
  u64 PartStart, PartBytes; // No bytes for a pointer that is in no part.
};
inline u32 dynamicBytes() { return State.L.DynamicBytes; }

inline bool allows(Ptr P, u64 Bytes, u64 Alignment, unsigned Line) {
  TICK();
  u64 Offset = P.Address - P.Start;
  if (!Bytes)
    return false;
  if (P.Start == addressOf(Slots - 1) && Offset <= MostDynamicBytes && Bytes <= MostDynamicBytes && Offset + Bytes > State.Farthest)
    State.Farthest = Offset + Bytes;
  if (Offset <= P.Limit && Bytes <= P.Limit - Offset && P.Address % Alignment == 0) {
    Offset = P.Address - P.PartStart;
    P.Limit = P.PartBytes;
    if (!P.PartBytes || (Offset <= P.Limit && Bytes <= P.Limit - Offset))
      return true;
  }
  // Through a recursion an offset is known modulo 2^24.
  if (State.Recurs && Offset + (1 << 23) >= 1 << 24)
    giveUp();
  if (P.Start == (u64)State.Global || State.FaultCount == sizeof State.Faults / sizeof(Fault))
    giveUp();
  State.Faults[State.FaultCount++] = {State.Thread, Line, (int64_t)Offset, P.Limit};
  return false;
}

template <class T>
T *cell(Ptr P, unsigned Line) {
  static T Nowhere;
  Nowhere = 0;
  return allows(P, sizeof(T), sizeof(T), Line) ? (T *)P.Address : &Nowhere;
}

inline void fill(Ptr To, u64 Bytes, unsigned Line) {
  if (allows(To, Bytes, 1, Line))
    __builtin_memset((void *)To.Address, 7, Bytes);
}

inline void copy(Ptr To, Ptr From, u64 Bytes, unsigned Line) {
  bool Reads = allows(From, Bytes, 1, Line), Writes = allows(To, Bytes, 1, Line);
  // A copy onto itself does nothing, and the optimiser may remove it.
  if (Bytes && !Reads && To.Address == From.Address)
    giveUp();
  if (Reads && Writes)
    __builtin_memmove((void *)To.Address, (void *)From.Address, Bytes);
  State.BadCopy |= !Reads && Writes;
}

inline Ptr movedTo(Ptr P, u64 Address) { return {Address, P.Start, P.Limit, P.PartStart, P.PartBytes}; }
inline Ptr PART(Ptr P, u64 Bytes) { return {P.Address, P.Start, P.Limit, P.Address, Bytes}; }
#define STATED PART
#define MEMBER(S, p, name) PART(AT(u8, p, __builtin_offsetof(S, name)), sizeof(S::name))
#define BITS(p) ((p).Address)
// A wild pointer may or may not be caught once it has been cut down to a good one.
#define WINDOW(p) (BITS(p) >> 32 ? giveUp() : void(), (u32)BITS(p))
#define FROM_BITS(p, bits) movedTo(p, bits)
#define FROM_WINDOW(p, bits) FROM_BITS(p, (u32)(bits))
#define AT(T, p, i) FROM_BITS(p, BITS(p) + u64(long(i)) * sizeof(T))
#define LOAD(T, p, i) (*cell<T>(AT(T, p, i), __LINE__))
#define STORE(T, p, i, v) (LOAD(T, p, i) = (T)(v))
#define ATOMIC(p, i, v) __atomic_fetch_add(&LOAD(u32, p, i), v, __ATOMIC_RELAXED)
#define FILL(p, n) fill(p, n, __LINE__)
#define COPY(p, q, n) copy(p, q, n, __LINE__)
#define STORE_IF(c, p, v) ((c) ? *cell<u32>(FROM_WINDOW(p, WINDOW(p) + 4), __LINE__) = (v) : 0)
#endif

struct Arena {
  Ptr Next;
  DEVICE Ptr take(long Bytes) {
    Next = AT(u8, Next, Bytes);
    return AT(u8, Next, -Bytes);
  }
};

// Each of the functions named `by...` gives back its first argument.
struct View {
  int Count;
  Ptr Data;
};
struct Views {
  View Parts[2];
  DEVICE NOINLINE void swap() {
    View Old = Parts[0];
    Parts[0] = Parts[1];
    Parts[1] = Old;
  }
  DEVICE NOINLINE Ptr at(int Which) const { return Parts[Which].Data; }
};
struct Holder {
  const View &Inner;
  Ptr *Out;
};
DEVICE NOINLINE inline Ptr second(Views V) { return V.Parts[1].Data; }
DEVICE NOINLINE inline Views pair(Ptr A, Ptr B) { return {{{1, A}, {2, B}}}; }
DEVICE NOINLINE inline void fetch(const Holder &H) { *H.Out = H.Inner.Data; }
DEVICE NOINLINE inline Ptr juggle(Ptr A, Ptr B, u32 Turns) { return Turns ? AT(u8, juggle(B, AT(u8, A, 1), Turns - 1), Turns % 2 - 1L) : A; }
DEVICE inline Ptr byValue(Ptr P, Ptr Q) { return second({{{1, Q}, {2, P}}}); }
DEVICE inline Ptr byTuple(Ptr P, Ptr Q) { return pair(Q, P).Parts[1].Data; }
DEVICE inline Ptr byRecursion(Ptr P, Ptr Q) {
  RECURS();
  return juggle(P, Q, BX % 2 * 2);
}
DEVICE inline Ptr byMethod(Ptr P, Ptr Q) {
  Views V = pair(P, Q);
  V.swap();
  return V.Parts[1].Data;
}
DEVICE inline Ptr byTable(Ptr P, Ptr Q) {
  Views V{{{1, Q}, {2, Q}}};
  V.Parts[TX % 2].Data = P;
  return V.at(TX % 2);
}
DEVICE inline Ptr byNesting(Ptr P, Ptr Q) {
  View V{1, P};
  fetch({V, &Q});
  return Q;
}

// Every byte that is loaded changes the kernel's result.
#define FOLD_u8(x) (x)
#define FOLD_u16(x) (x)
#define FOLD_u32(x) (x)
#define FOLD_u64(x) ((u32)(x) + (u32)((x) >> 32) * 3)
#define FOLD_v2(x) ((x)[0] + (x)[1] * 3)
#define FOLD_v4(x) ((x)[0] + (x)[1] * 3 + (x)[2] * 5 + (x)[3] * 7)
#define USE(T, p, i)              \
  do {                            \
    T x = LOAD(T, p, i);          \
    sum = sum * 31 + FOLD_##T(x); \
  } while (0)
