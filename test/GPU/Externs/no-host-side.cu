// Launched with too few bytes and no host runtime, a kernel says so once and stops.
// BUILD: %clang %toolkit %device -O2 -S %s -o %t.ptx
// BUILD: %stock %toolkit --cuda-host-only -DLOADER %s -o %t %cudart
// RUN: %t %t.ptx 400 2>&1 | FileCheck %s --check-prefix=ENOUGH --implicit-check-not=smemguard
// RUN: %t %t.ptx 399 2>&1 | FileCheck %s --implicit-check-not=smemguard
// ENOUGH: no error

#ifndef LOADER
extern "C" __global__ void mirror(float *out) {
  // CHECK: smemguard: launch-size: {{.*}}no-host-side.cu:[[#@LINE+2]]: mirror needs 400 bytes of dynamic shared memory for its sized externs, but was launched with 399
  // CHECK-NEXT: unspecified launch failure
  extern __shared__ float stage[100];
  stage[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = stage[99 - threadIdx.x];
}
#else
#include <cstdio>
#include <cstdlib>

int main(int, char **argv) {
  cudaLibrary_t library;
  cudaKernel_t kernel;
  float *out;
  void *arguments[] = {&out};
  if (cudaMalloc(&out, 400) ||
      cudaLibraryLoadFromFile(&library, argv[1], nullptr, nullptr, 0, nullptr, nullptr, 0) ||
      cudaLibraryGetKernel(&kernel, library, "mirror") ||
      cudaLaunchKernel((const void *)kernel, 1000, 100, arguments, atoi(argv[2]), nullptr))
    return 1;
  puts(cudaGetErrorString(cudaDeviceSynchronize()));
}
#endif
