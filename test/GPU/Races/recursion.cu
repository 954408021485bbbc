// A recursion that fits its stack still does with the checks, and can be reported from its depths.
// BUILD: %clang %toolkit -O2 -mllvm -smemguard-races -mllvm -smemguard-uninit -w %s -o %t %cudart
// RUN: not %t 2>&1 | FileCheck %s --implicit-check-not='not checked'

#include <stdio.h>

// CHECK-DAG: smemguard: race: 4-byte {{.*}} of 'cells[
__device__ __noinline__ unsigned descend(unsigned *cells, int depth, int other) {
  if (!depth)
    return cells[threadIdx.x ^ other] > 1000;
  cells[threadIdx.x] = depth;
  return descend(cells, depth - 1, other) * 3 ^ depth;
}

__global__ void recurse(unsigned *out, int depth, int other) {
  __shared__ unsigned cells[64];
  out[threadIdx.x] = descend(cells, depth, other);
}

static void run(int depth, int other) {
  unsigned *out, got = 0, want = 0;
  cudaMalloc(&out, 256);
  recurse<<<4, 64>>>(out, depth, other);
  cudaMemcpy(&got, out, 4, cudaMemcpyDeviceToHost);
  for (int i = 1; i <= depth; ++i)
    want = want * 3 ^ i;
  printf("%d deep: %s\n", depth, got == want ? "right" : cudaGetErrorString(cudaGetLastError()));
}

int main() {
  // CHECK-DAG: {{^}}24 deep: right
  run(24, 0);
  // CHECK-DAG: 200 deep: right
  cudaDeviceSetLimit(cudaLimitStackSize, 8192);
  run(200, 32);
}
