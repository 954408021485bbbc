// Running off one sized extern into the next is reported against the one that was left.
// BUILD: for level in %levels; do %clang %toolkit -O$level %bounds %s -o %t.$level %cudart || exit 1; done
// RUN: for level in %levels; do \
// RUN:   %t.$level 0 0 0 2>&1 | count 0 && \
// RUN:   not %t.$level 1 0 0 2>&1 | FileCheck %s --check-prefix=FIRST && \
// RUN:   not %t.$level 0 1 0 2>&1 | FileCheck %s --check-prefix=SECOND && \
// RUN:   not %t.$level 0 0 -1 2>&1 | FileCheck %s --check-prefix=REST || exit 1; done

#include <cstdlib>

__global__ void three(int *out, int a, int b, int c) {
  extern __shared__ int first[32], second[32], rest[];
  int t = threadIdx.x;
  // FIRST: smemguard: out-of-bounds: {{.*}}'first'
  // FIRST: overrun.cu:[[#@LINE+1]]
  first[t + a] = t;
  // SECOND: smemguard: out-of-bounds: {{.*}}'second'
  // SECOND: overrun.cu:[[#@LINE+1]]
  second[t + b] = t;
  // REST: smemguard: out-of-bounds: {{.*}}'rest'
  // REST: overrun.cu:[[#@LINE+1]]
  rest[t + c] = t;
  __syncthreads();
  out[t] = first[31 - t] + second[31 - t] + rest[31 - t];
}

int main(int, char **argv) {
  int *out;
  cudaMalloc(&out, 32 * sizeof(int));
  three<<<1, 32, 128>>>(out, atoi(argv[1]), atoi(argv[2]), atoi(argv[3]));
  return cudaDeviceSynchronize();
}
