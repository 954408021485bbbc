// For workloads that call CUB's device-wide algorithms. These size and launch
// their own kernels, so the plant is made at compile time: -DPLANT takes one
// word off the opaque storage that CUB declares its large shared variables as.
#pragma once

#include "workload.h"

#ifdef PLANT
#define Uninitialized WholeUninitialized
#include <cub/util_type.cuh>
#undef Uninitialized

CUB_NAMESPACE_BEGIN
template <class T> struct Uninitialized {
  using Word = typename WholeUninitialized<T>::DeviceWord;
  Word storage[sizeof(T) / sizeof(Word) - (sizeof(T) > 4096)];
  __host__ __device__ T &Alias() { return reinterpret_cast<T &>(*this); }
};
CUB_NAMESPACE_END
#endif

/// Times an algorithm that is called first to ask for its scratch memory.
template <class Algorithm> void measureWithScratch(Algorithm algorithm) {
  size_t bytes = 0;
  check(algorithm(nullptr, bytes));
  Buffer<char> scratch(bytes);
  measure([&] { check(algorithm(scratch.data, bytes)); });
}
