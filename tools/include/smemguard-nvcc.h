// What nvcc declares and Clang 22 does not. smemguard-clang++ includes this
// file, so that programs written for nvcc compile as they are. Names are long
// enough to stay clear of macros such as -DB=32.
#pragma clang system_header

#ifdef __CLANG_CUDA_RUNTIME_WRAPPER_H__
#include <math.h> // Brings isfinite and its like to host code.
#include <new>    // For the device, which otherwise has no operator new.
#include <type_traits>

#include "smemguard-simd.h"

// CUTLASS leaves this empty under Clang, and TMA then faults on a copy of its
// tensor map.
#if defined(__CUDA_ARCH__) && !defined(CUTLASS_GRID_CONSTANT)
#define CUTLASS_GRID_CONSTANT __grid_constant__
#endif

// Clang would make it two variables, one on each side.
#ifdef __SMEMGUARD_NVCC__
#undef __managed__
#define SMEMGUARD_PRAGMA(Text) _Pragma(#Text)
#define __managed__                                                            \
  SMEMGUARD_PRAGMA(GCC error                                                   \
                   "Clang has no __managed__ variables; use "                  \
                   "cudaMallocManaged, or compile this file with nvcc")        \
  __device__
#endif

namespace smemguard_nvcc {
template <class T>
using IsNumber = std::integral_constant<bool, std::is_arithmetic<T>::value ||
                                                  std::is_enum<T>::value>;
/// Like nvcc's overloads, at least as wide as an int.
template <class Lhs, class Rhs, class... None>
using Number =
    typename std::enable_if<IsNumber<Lhs>::value && IsNumber<Rhs>::value &&
                                !sizeof...(None),
                            decltype(Lhs() + Rhs())>::type;

/// The registers that hold a value of this many bytes.
template <int Bytes> struct Bits;
template <> struct Bits<1> {
  unsigned short Low;
};
template <> struct Bits<2> {
  unsigned short Low;
};
template <> struct Bits<4> {
  unsigned Low;
};
template <> struct Bits<8> {
  unsigned long long Low;
};
template <> struct Bits<16> {
  unsigned long long Low, High;
};

/// The size of the pieces in which a T is accessed.
template <class T>
using Piece = std::integral_constant<int, alignof(T) < 16 ? alignof(T) : 16>;
} // namespace smemguard_nvcc

// For host code. The empty pack makes these lose to any min and max of the
// program's own. As under nvcc, a NaN counts as missing.
template <class Lhs, class Rhs, class... None>
smemguard_nvcc::Number<Lhs, Rhs, None...> min(Lhs First, Rhs Second, None...) {
  smemguard_nvcc::Number<Lhs, Rhs> One = First, Two = Second;
  return Two < One || One != One ? Two : One;
}
template <class Lhs, class Rhs, class... None>
smemguard_nvcc::Number<Lhs, Rhs, None...> max(Lhs First, Rhs Second, None...) {
  smemguard_nvcc::Number<Lhs, Rhs> One = First, Two = Second;
  return One < Two || One != One ? Two : One;
}

// As under nvcc, the optimiser neither drops nor merges these accesses.
#define SMEMGUARD_LOAD(Hint, Bytes, Form, ...)                                 \
  __device__ __forceinline__ void ld##Hint(const char *From,                   \
                                           Bits<Bytes> &Part) {                \
    asm volatile("ld.global." #Hint Form                                       \
                 : __VA_ARGS__                                                 \
                 : "l"(From)                                                   \
                 : "memory");                                                  \
  }
#define SMEMGUARD_LOADS(Hint)                                                  \
  namespace smemguard_nvcc {                                                   \
  SMEMGUARD_LOAD(Hint, 1, ".u8 %0, [%1];", "=h"(Part.Low))                     \
  SMEMGUARD_LOAD(Hint, 2, ".b16 %0, [%1];", "=h"(Part.Low))                    \
  SMEMGUARD_LOAD(Hint, 4, ".b32 %0, [%1];", "=r"(Part.Low))                    \
  SMEMGUARD_LOAD(Hint, 8, ".b64 %0, [%1];", "=l"(Part.Low))                    \
  SMEMGUARD_LOAD(Hint, 16, ".v2.b64 {%0, %1}, [%2];", "=l"(Part.Low),          \
                 "=l"(Part.High))                                              \
  }                                                                            \
  template <class T> __device__ __forceinline__ T __ld##Hint(const T *From) {  \
    constexpr int Step = smemguard_nvcc::Piece<T>::value;                      \
    T Value;                                                                   \
    for (unsigned At = 0; At != sizeof(T); At += Step) {                       \
      smemguard_nvcc::Bits<Step> Part;                                         \
      smemguard_nvcc::ld##Hint((const char *)From + At, Part);                 \
      __builtin_memcpy((char *)&Value + At, &Part, Step);                      \
    }                                                                          \
    return Value;                                                              \
  }
#define SMEMGUARD_STORE(Hint, Bytes, Form, ...)                                \
  __device__ __forceinline__ void st##Hint(char *To, Bits<Bytes> Part) {       \
    asm volatile("st.global." #Hint Form ::"l"(To), __VA_ARGS__ : "memory");   \
  }
#define SMEMGUARD_STORES(Hint)                                                 \
  namespace smemguard_nvcc {                                                   \
  SMEMGUARD_STORE(Hint, 1, ".u8 [%0], %1;", "h"(Part.Low))                     \
  SMEMGUARD_STORE(Hint, 2, ".b16 [%0], %1;", "h"(Part.Low))                    \
  SMEMGUARD_STORE(Hint, 4, ".b32 [%0], %1;", "r"(Part.Low))                    \
  SMEMGUARD_STORE(Hint, 8, ".b64 [%0], %1;", "l"(Part.Low))                    \
  SMEMGUARD_STORE(Hint, 16, ".v2.b64 [%0], {%1, %2};", "l"(Part.Low),          \
                  "l"(Part.High))                                              \
  }                                                                            \
  template <class T>                                                           \
  __device__ __forceinline__ void __st##Hint(                                  \
      T *To, typename std::remove_cv<T>::type Value) {                         \
    constexpr int Step = smemguard_nvcc::Piece<T>::value;                      \
    for (unsigned At = 0; At != sizeof(T); At += Step) {                       \
      smemguard_nvcc::Bits<Step> Part = {};                                    \
      __builtin_memcpy(&Part, (char *)&Value + At, Step);                      \
      smemguard_nvcc::st##Hint((char *)To + At, Part);                         \
    }                                                                          \
  }
SMEMGUARD_LOADS(ca)
SMEMGUARD_LOADS(lu)
SMEMGUARD_STORES(cg)
SMEMGUARD_STORES(cs)
SMEMGUARD_STORES(wb)
#undef SMEMGUARD_LOAD
#undef SMEMGUARD_LOADS
#undef SMEMGUARD_STORE
#undef SMEMGUARD_STORES

template <class = void> __device__ __forceinline__ float __tanhf(float One) {
  asm("tanh.approx.f32 %0, %0;" : "+f"(One));
  return One;
}

// An abstract class's table of functions refers to this.
#ifdef __SMEMGUARD_NVCC__
extern "C" __device__ inline void __cxa_pure_virtual() { __builtin_trap(); }
#endif

// Clang's atomics serve the whole system, which takes in every scope.
#ifdef __SMEMGUARD_NVCC__
#define __NV_ATOMIC_RELAXED __ATOMIC_RELAXED
#define __NV_ATOMIC_CONSUME __ATOMIC_CONSUME
#define __NV_ATOMIC_ACQUIRE __ATOMIC_ACQUIRE
#define __NV_ATOMIC_RELEASE __ATOMIC_RELEASE
#define __NV_ATOMIC_ACQ_REL __ATOMIC_ACQ_REL
#define __NV_ATOMIC_SEQ_CST __ATOMIC_SEQ_CST
#define __NV_THREAD_SCOPE_THREAD 0
#define __NV_THREAD_SCOPE_BLOCK 1
#define __NV_THREAD_SCOPE_CLUSTER 2
#define __NV_THREAD_SCOPE_DEVICE 3
#define __NV_THREAD_SCOPE_SYSTEM 4
#define __nv_atomic_fetch_add(At, Value, Order, ...)                           \
  __atomic_fetch_add(At, Value, Order)
#define __nv_atomic_add(At, Value, Order, ...)                                 \
  void(__atomic_fetch_add(At, Value, Order))
#define __nv_atomic_fetch_sub(At, Value, Order, ...)                           \
  __atomic_fetch_sub(At, Value, Order)
#define __nv_atomic_sub(At, Value, Order, ...)                                 \
  void(__atomic_fetch_sub(At, Value, Order))
#define __nv_atomic_fetch_and(At, Value, Order, ...)                           \
  __atomic_fetch_and(At, Value, Order)
#define __nv_atomic_and(At, Value, Order, ...)                                 \
  void(__atomic_fetch_and(At, Value, Order))
#define __nv_atomic_fetch_or(At, Value, Order, ...)                            \
  __atomic_fetch_or(At, Value, Order)
#define __nv_atomic_or(At, Value, Order, ...)                                  \
  void(__atomic_fetch_or(At, Value, Order))
#define __nv_atomic_fetch_xor(At, Value, Order, ...)                           \
  __atomic_fetch_xor(At, Value, Order)
#define __nv_atomic_xor(At, Value, Order, ...)                                 \
  void(__atomic_fetch_xor(At, Value, Order))
#define __nv_atomic_fetch_min(At, Value, Order, ...)                           \
  __atomic_fetch_min(At, Value, Order)
#define __nv_atomic_min(At, Value, Order, ...)                                 \
  void(__atomic_fetch_min(At, Value, Order))
#define __nv_atomic_fetch_max(At, Value, Order, ...)                           \
  __atomic_fetch_max(At, Value, Order)
#define __nv_atomic_max(At, Value, Order, ...)                                 \
  void(__atomic_fetch_max(At, Value, Order))
#define __nv_atomic_load(At, Into, Order, ...) __atomic_load(At, Into, Order)
#define __nv_atomic_load_n(At, Order, ...) __atomic_load_n(At, Order)
#define __nv_atomic_store(At, From, Order, ...) __atomic_store(At, From, Order)
#define __nv_atomic_store_n(At, Value, Order, ...)                             \
  __atomic_store_n(At, Value, Order)
#define __nv_atomic_exchange(At, From, Into, Order, ...)                       \
  __atomic_exchange(At, From, Into, Order)
#define __nv_atomic_exchange_n(At, Value, Order, ...)                          \
  __atomic_exchange_n(At, Value, Order)
#define __nv_atomic_compare_exchange(At, Old, New, Weak, Won, Failed, ...)     \
  __atomic_compare_exchange(At, Old, New, Weak, Won, Failed)
#define __nv_atomic_compare_exchange_n(At, Old, New, Weak, Won, Failed, ...)   \
  __atomic_compare_exchange_n(At, Old, New, Weak, Won, Failed)
#define __nv_atomic_thread_fence(Order, ...) __atomic_thread_fence(Order)
#endif
#endif
