// With -DINJECT, shortens the opaque storage that CUB declares its large shared
// variables as. To be included before any header of CUB's.
#pragma once

#ifdef INJECT
#ifndef WORDS_LOST
#define WORDS_LOST(bytes, words) ((bytes) > 4096)
#endif

#define Uninitialized WholeUninitialized
#include <cub/util_type.cuh>
#undef Uninitialized

CUB_NAMESPACE_BEGIN
template <class T> struct Uninitialized {
  using Word = typename WholeUninitialized<T>::DeviceWord;
  static constexpr size_t Words = sizeof(T) / sizeof(Word);
  Word storage[Words - WORDS_LOST(sizeof(T), Words)];
  __host__ __device__ T &Alias() { return reinterpret_cast<T &>(*this); }
};
CUB_NAMESPACE_END
#endif
