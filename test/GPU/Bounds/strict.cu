// Strict checks report a subscript that leaves its row, and let a flat pointer walk the whole array but no further.
// BUILD: for level in %levels; do %clang %toolkit -O$level %bounds=strict %s -o %t.$level %cudart || exit 1; done
// RUN: for level in %levels; do bash %S/Inputs/faults.sh %t.$level %s row:1 flat:1 || exit 1; done
// RIGHT: right

#include "Inputs/choice.h"

__global__ void row(int *out, int step) {
  // The spare row keeps the overrun inside the variable.
  __shared__ int tile[N / 8 + 1][8];
  int t = threadIdx.x;
  // row:      smemguard: subobject: {{.*}}'tile'
  // row-NEXT: strict.cu:[[#@LINE+3]]:{{.*}}thread (7,0,0)
  // row-NEXT: element [8], valid [0..7] in 'tile[0]'
  // row:      would have hit 'tile[1][0]'
  tile[t / 8][t % 8 + step] = t;
  __syncthreads();
  out[t] = tile[3 - t / 8][7 - t % 8];
}

__global__ void flat(int *out, int step) {
  __shared__ int tile[N / 8][8];
  int t = threadIdx.x, *cells = &tile[0][0];
  // flat:      smemguard: out-of-bounds: 4-byte write past the end of 'tile'
  // flat-NEXT: strict.cu:[[#@LINE+1]]:{{.*}}thread (31,0,0)
  cells[t + step] = t;
  __syncthreads();
  out[t] = (&tile[0][0])[N - 1 - t];
}

int main(int, char **argv) { return runChosen(argv, {{"row", row}, {"flat", flat}}); }
