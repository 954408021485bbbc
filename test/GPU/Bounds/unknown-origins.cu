// A pointer whose array is unknown is silent up to the end of what the block owns, and reported one past it.
// BUILD: for level in %levels; do %clang %toolkit -O$level %bounds %s -o %t.$level %cudart || exit 1; done
// RUN: for level in %levels; do bash %S/Inputs/faults.sh %t.$level %s reloaded:1 indirect:1 || exit 1; done
// RIGHT: right

#include "Inputs/choice.h"

// Dynamic memory comes last, so its end is the block's.
extern __shared__ int last[];
__device__ int *volatile parked[3];

__global__ void reloaded(int *out, int step) {
  __shared__ int first[N];
  int t = threadIdx.x;
  parked[0] = first;
  parked[1] = last;
  parked[2] = out;
  parked[0][t] = t;
  // reloaded:      out-of-bounds: 4-byte write
  // reloaded-NEXT: unknown-origins.cu:[[#@LINE+1]]:{{.*}}thread (31,0,0)
  parked[1][t + step] = t;
  __syncthreads();
  parked[2][t] = (first[N - 1 - t] + last[N - 1 - t]) / 2;
}

__device__ void put(int *array, int at, int value) {
  // indirect:      out-of-bounds: 4-byte write
  // indirect-NEXT: unknown-origins.cu:[[#@LINE+1]]:{{.*}}thread (31,0,0)
  array[at] = value;
}
__device__ void (*volatile putter)(int *, int, int) = put;

__global__ void indirect(int *out, int step) {
  int t = threadIdx.x, own[1];
  putter(own, 0, t);
  putter(last, t + step, own[0]);
  __syncthreads();
  putter(out, t, last[N - 1 - t]);
}

int main(int, char **argv) {
  return runChosen(argv, {{"reloaded", reloaded, N * sizeof(int)}, {"indirect", indirect, N * sizeof(int)}});
}
