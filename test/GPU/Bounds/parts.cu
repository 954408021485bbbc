// Each way of carving a buffer is silent when exact, and names both parts when one element too far.
// BUILD: %clang %toolkit -O2 -mllvm -smemguard-parts %s -o %t %cudart
// RUN: bash %S/Inputs/faults.sh %t %s named:1 allocated:1 member:1 stated:-1
// RIGHT: right

#include "Inputs/program.h"
#include <cstring>

constexpr int N = 64;
extern __shared__ __align__(16) char pool[];

__device__ __forceinline__ void pairUp(int *out, int *keys, int *values, int step) {
  int t = threadIdx.x;
  values[t] = 1000 * t;
  keys[t + step] = t;
  __syncthreads();
  out[t] += keys[N - 1 - t] + values[t];
}

// named:      smemguard: part: 4-byte write past the end of 'low', a part of 'pool'
// named:      bytes 256..259 of 256
// named:      'low' is bytes 0..255 of 'pool', from {{.*}}parts.cu:[[#@LINE+3]]
// named-NEXT: would have hit 'high', bytes 256..511 of 'pool', from {{.*}}parts.cu:[[#@LINE+3]]
__global__ void named(int *out, int n, int step) {
  int *low = (int *)pool;
  int *high = low + n;
  pairUp(out, low, high, step);
}

__device__ int *take(char *&next, int count) { return (int *)(next += count * sizeof(int)) - count; }

// allocated: part: 4-byte write past the end of 'first'
// allocated: would have hit 'second', bytes 256..511
__global__ void allocated(int *out, int n, int step) {
  char *next = pool;
  int *first = take(next, n), *second = take(next, n);
  pairUp(out, first, second, step);
}

// member: part: 4-byte write past the end of 'keys'
// member: would have hit 'values', bytes 256..511
struct Storage {
  int keys[N], values[N];
};
__global__ void member(int *out, int, int step) {
  Storage &s = *(Storage *)pool;
  pairUp(out, s.keys, s.values, step);
}

template <class T>
__device__ T *smemguard_part(T *start, size_t bytes) { return start; }

// stated: part: 4-byte write before the start of 'upper'
// stated: bytes -4..-1 of 256
__global__ void stated(int *out, int n, int step) {
  int *upper = smemguard_part((int *)pool + n, n * sizeof(int));
  pairUp(out, upper, (int *)pool, step);
}

int main(int, char **argv) {
  int *out = managed<int>(N);
#define RUN(kernel)                                         \
  if (!strcmp(argv[1], #kernel) || !strcmp(argv[1], "all")) \
    kernel<<<1, N, 2 * N * sizeof(int)>>>(out, N, atoi(argv[2]));
  RUN(named)
  RUN(allocated)
  RUN(member)
  RUN(stated)
  return verdict(N, [&](int i) { return out[i] == 4 * (N - 1 - i + 1000 * i); });
}
