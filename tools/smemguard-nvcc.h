// What nvcc declares and Clang 22 does not. smemguard-clang++ includes this
// file, so that programs written for nvcc compile as they are.
#pragma clang system_header

#ifdef __CLANG_CUDA_RUNTIME_WRAPPER_H__
#include <math.h> // Brings isfinite and its like to host code.
#include <type_traits>

namespace smemguard_nvcc {
template <class A, class B>
using Number = typename std::enable_if<std::is_arithmetic<A>::value &&
                                           std::is_arithmetic<B>::value,
                                       std::common_type<A, B>>::type::type;
} // namespace smemguard_nvcc

// For host code. Templates this general lose to any min and max of the
// program's own. As under nvcc, a NaN counts as missing.
template <class A, class B>
smemguard_nvcc::Number<A, B> min(A First, B Second) {
  smemguard_nvcc::Number<A, B> X = First, Y = Second;
  return Y < X || X != X ? Y : X;
}
template <class A, class B>
smemguard_nvcc::Number<A, B> max(A First, B Second) {
  smemguard_nvcc::Number<A, B> X = First, Y = Second;
  return X < Y || X != X ? Y : X;
}

// These differ from plain accesses only by a hint to the cache.
template <class T> __device__ T __ldca(const T *From) { return *From; }
template <class T> __device__ T __ldlu(const T *From) { return *From; }
template <class T, class U> __device__ void __stcg(T *To, U Value) {
  *To = Value;
}
template <class T, class U> __device__ void __stcs(T *To, U Value) {
  *To = Value;
}
template <class T, class U> __device__ void __stwb(T *To, U Value) {
  *To = Value;
}
#endif
