// An index before the start, or so large that its 32-bit address wraps back into the array, is reported.
// BUILD: for level in %levels; do %clang %toolkit -O$level %bounds %s -o %t.$level %cudart || exit 1; done
// RUN: for level in %levels; do bash %S/Inputs/faults.sh %t.$level %s before:1 wraps:1073741824 wide:1 below:1 keys:1 || exit 1; done
// RIGHT: right

#include "Inputs/choice.h"

__global__ void before(int *out, int step) {
  __shared__ int array[N];
  int t = threadIdx.x;
  // before:      4-byte write before the start of 'array'
  // before-NEXT: faults.cu:[[#@LINE+1]]:{{.*}}thread (0,0,0)
  array[t - step] = t;
  __syncthreads();
  out[t] = array[N - 1 - t];
}

__global__ void wraps(int *out, int step) {
  extern __shared__ int pool[];
  int t = threadIdx.x;
  // wraps:      4-byte write past the end of 'pool'
  // wraps-NEXT: faults.cu:[[#@LINE+1]]:
  pool[t + step] = t;
  __syncthreads();
  out[t] = pool[N - 1 - t];
}

__global__ void wide(int *out, int step) {
  __shared__ int array[N];
  int t = threadIdx.x;
  array[t] = t;
  __syncthreads();
  // wide:      4-byte read past the end of 'array'
  // wide-NEXT: faults.cu:[[#@LINE+1]]:
  out[t] = array[N - 1 - t + ((long long)step << 32)];
}

// The first element is reached through an index of 2^32 - 1.
__global__ void below(int *out, int step) {
  __shared__ int array[N + 1];
  unsigned t = threadIdx.x;
  // below: 4-byte write past the end of 'array'
  // below: hint: an unsigned index has wrapped; it lands in the array, at byte 0,
  (array + step)[t - step] = t;
  __syncthreads();
  out[t] = array[N - 1 - t];
}

// Two indices that wrap and cancel are no fault.
__device__ long long firstKeys[] = {0x7123456789abcdef, 1LL << 62, -0x7fffffffffffffff - 1};
__global__ void keys(int *out, int step) {
  __shared__ int array[N];
  int t = threadIdx.x;
  size_t first = firstKeys[t % 3];
  int *byKey = array - first;
  // keys:      4-byte write past the end of 'array'
  // keys-NEXT: faults.cu:[[#@LINE+1]]:{{.*}}thread (31,0,0)
  byKey[first + t + step] = t;
  __syncthreads();
  out[t] = array[N - 1 - t];
}

int main(int, char **argv) {
  return runChosen(argv, {{"before", before}, {"wraps", wraps, N * sizeof(int)}, {"wide", wide}, {"below", below}, {"keys", keys}});
}
