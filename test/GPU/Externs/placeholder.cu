// `extern T a[1]` is all the bytes of the launch, also under bounds checks.
// BUILD: %clang %toolkit -Werror -O2 %bounds %s -o %t %cudart
// RUN: %t 256 2>&1 | FileCheck %s --implicit-check-not=smemguard
// RUN: not %t 252 2>&1 | FileCheck %s --check-prefix=SHORT
// CHECK: no error: 63
// SHORT: smemguard: out-of-bounds: {{.*}}'whole'

#include <cstdio>
#include <cstdlib>

__global__ void mirror(int *out) {
  extern __shared__ int whole[1];
  whole[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = whole[63 - threadIdx.x];
}

int main(int, char **argv) {
  int *out, first = 0;
  cudaMalloc(&out, 64 * sizeof(int));
  mirror<<<1, 64, atoi(argv[1])>>>(out);
  cudaMemcpy(&first, out, sizeof first, cudaMemcpyDeviceToHost);
  printf("%s: %d\n", cudaGetErrorString(cudaGetLastError()), first);
}
