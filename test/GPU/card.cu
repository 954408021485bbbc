// A stock build runs on the card, so other failures here are the plugin's.
// BUILD: %stock %toolkit -O2 %s -o %t %cudart
// RUN: %t | FileCheck %s
// CHECK: no error: 31

#include <cstdio>

__global__ void mirror(int *Out) {
  __shared__ int Stage[32];
  Stage[threadIdx.x] = threadIdx.x;
  __syncthreads();
  Out[threadIdx.x] = Stage[31 - threadIdx.x];
}

int main() {
  int *Out, First = 0;
  cudaMalloc(&Out, 32 * sizeof(int));
  mirror<<<1, 32>>>(Out);
  cudaMemcpy(&First, Out, sizeof First, cudaMemcpyDeviceToHost);
  printf("%s: %d\n", cudaGetErrorString(cudaGetLastError()), First);
}
