// The barriers that read scattered stores back do not upset warps that meet at different __syncthreads.
// BUILD: for level in %levels; do %clang %toolkit -O$level -mllvm -smemguard-races -w %s -o %t.$level %cudart || exit 1; done
// RUN: for level in %levels; do not %t.$level 2>&1 | FileCheck %s --implicit-check-not='smemguard: race' || exit 1; done
// CHECK-DAG: smemguard: barrier:
// CHECK-DAG: {{^}}0 wrong

#include <stdio.h>

__global__ void handOver(const int *keys, int *wrong) {
  __shared__ int placed[32];
  if (threadIdx.x < 32) {
    __syncthreads();
    placed[keys[threadIdx.x]] = threadIdx.x + blockIdx.x;
    __syncthreads();
    __syncthreads();
  } else {
    __syncthreads();
    __syncthreads();
    atomicAdd(wrong, placed[threadIdx.x - 32] != 63 - threadIdx.x + blockIdx.x);
    __syncthreads();
  }
}

int main() {
  int *data;
  cudaMallocManaged(&data, 33 * sizeof(int));
  for (int i = 0; i != 32; ++i)
    data[i] = 31 - i;
  data[32] = 0;
  handOver<<<400, 64>>>(data, data + 32);
  if (!cudaDeviceSynchronize())
    printf("%d wrong\n", data[32]);
}
