// Under -fgpu-rdc a checked and an unchecked object link either way round, and the checked one still reports.
// REQUIRES: device-link
// BUILD: %clang %toolkit -O2 %bounds -fgpu-rdc -DHELPER -c %s -o %t.helper.checked.o
// BUILD: %stock %toolkit -O2 -fgpu-rdc -DHELPER -c %s -o %t.helper.o
// BUILD: %clang %toolkit -O2 %bounds -fgpu-rdc -c %s -o %t.main.checked.o
// BUILD: %stock %toolkit -O2 -fgpu-rdc -c %s -o %t.main.o
// BUILD: %stock %toolkit -fgpu-rdc --offload-link %t.helper.checked.o %t.main.o -o %t.helper %cudart
// BUILD: %stock %toolkit -fgpu-rdc --offload-link %t.helper.o %t.main.checked.o -o %t.main %cudart
// RUN: bash %S/Inputs/faults.sh %t.helper %s there:1
// RUN: bash %S/Inputs/faults.sh %t.main %s here:1
// RIGHT: right

__device__ int *put(int *array, int at, int value);

#ifdef HELPER
__device__ int *put(int *array, int at, int value) {
  // there: smemguard: out-of-bounds: 4-byte write
  // there: mixed-objects.cu:[[#@LINE+1]]:
  array[at] = value;
  return array;
}
#else
#include "Inputs/choice.h"

__global__ void there(int *out, int step) {
  extern __shared__ int pool[];
  int t = threadIdx.x, *same = put(pool, t + step, t);
  __syncthreads();
  put(out, t, same[N - 1 - t]);
}

__global__ void here(int *out, int step) {
  __shared__ int array[N];
  int t = threadIdx.x;
  put(array, t, t);
  __syncthreads();
  // here:      4-byte read past the end of 'array'
  // here-NEXT: mixed-objects.cu:[[#@LINE+1]]:
  out[t] = array[N - 1 - t + step];
}

int main(int, char **argv) { return runChosen(argv, {{"there", there, N * sizeof(int)}, {"here", here}}); }
#endif
