// PTX for sm_75 tests a pointer of unknown origin rightly on a later card, which reserves memory of its own.
// BUILD: %clang %toolkit --no-cuda-gpu-arch=all --cuda-gpu-arch=sm_75 --cuda-include-ptx=all -O2 %bounds %s -o %t %cudart
// RUN: bash %S/Inputs/faults.sh %t %s parked:1024
// RIGHT: right

#include "Inputs/choice.h"

__global__ void parked(int *out, int step) {
  __shared__ int tile[N];
  __shared__ int *volatile row;
  int t = threadIdx.x;
  row = tile;
  __syncthreads();
  // parked: 4-byte write past the end of the block's shared memory
  row[t + step] = t;
  __syncthreads();
  out[t] = tile[N - 1 - t];
}

int main(int, char **argv) { return runChosen(argv, {{"parked", parked}}); }
