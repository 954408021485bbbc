// Where CUDA finds no card, a checked program behaves as the unchecked one does.
// REQUIRES: cuda
// DEFINE: %{run} = env CUDA_VISIBLE_DEVICES= %t
// DEFINE: %{build} = %toolkit --cuda-host-only %s -o %t %cudart -Wl,-rpath,%cuda/lib64
// RUN: %stock %{build} && %{run} > %t.stock 2>&1
// RUN: %clang %bounds %{build} && llvm-nm %t | grep __smemguard_cudaLaunchKernel
// RUN: %{run} 2>&1 | diff - %t.stock
// RUN: FileCheck %s < %t.stock
// CHECK: launch: cudaError

#include <cstdio>

__global__ void kernel() {}

int main() {
  kernel<<<1, 1>>>();
  printf("launch: %s\n", cudaGetErrorName(cudaGetLastError()));
  printf("reset: %s\n", cudaGetErrorName(cudaDeviceReset()));
}
