// What the programs here share: managed arrays, and one line of verdict.
#pragma once

#include <cstdio>
#include <cstdlib>

template <class T>
T *managed(size_t count) {
  T *data;
  if (cudaMallocManaged(&data, count * sizeof(T)))
    exit(2);
  for (size_t i = 0; i < count; i++)
    data[i] = T();
  return data;
}

/// Waits for the kernels, and says whether right(i) holds for each i below count.
template <class Predicate>
int verdict(int count, Predicate right) {
  cudaError_t error = cudaGetLastError();
  if (error || (error = cudaDeviceSynchronize())) {
    puts(cudaGetErrorString(error));
    return 2;
  }
  for (int i = 0; i < count; i++)
    if (!right(i)) {
      printf("wrong at %d\n", i);
      return 3;
    }
  puts("right");
  return 0;
}
