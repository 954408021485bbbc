// A launch that CUDA refuses over shared memory is explained; others are not.
// BUILD: %clang %toolkit -O2 %bounds %s -o %t %cudart
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=smemguard

#include <cstdio>

__device__ int Sink;

template <typename T>
__global__ void stage(int At) {
  __shared__ T Fixed[1024];
  extern __shared__ int Rest[];
  Fixed[threadIdx.x] = Rest[At];
  __syncthreads();
  Sink = Fixed[At];
}

static void say() { fprintf(stderr, "%s\n", cudaGetLastError() ? "no" : "ok"); }

int main(int Argc, char **) {
  size_t Fits = 44 * 1024 * Argc;
  // CHECK: ok
  stage<int><<<1, 32, Fits>>>(0), say();
  // CHECK-NEXT: no
  stage<int><<<1, 2048, Fits>>>(0), say();
  // CHECK-NEXT: smemguard: launch-limit: CUDA refused to launch void stage<int>(int) with 49153 bytes of shared memory
  // CHECK-NEXT: launched at {{.*}}refused.cu:[[#@LINE+4]] as <<<1, 32, 45057>>>
  // CHECK-NEXT: 4096 static + 45057 dynamic bytes; the kernel's limit is 49152, and can be raised to [[#MOST:]]
  // CHECK-NEXT: hint: before the launch, call cudaFuncSetAttribute(stage<int>, cudaFuncAttributeMaxDynamicSharedMemorySize, 45057)
  // CHECK-NEXT: no
  stage<int><<<1, 32, Fits + 1>>>(0), say();
  cudaFuncSetAttribute(stage<int>, cudaFuncAttributeMaxDynamicSharedMemorySize, 45057);
  // CHECK-NEXT: ok
  stage<int><<<1, 32, Fits + 1>>>(0), say();
  cudaLaunchConfig_t Config{1, 32, Fits * 8};
  // CHECK-NEXT: smemguard: launch-limit:
  // CHECK-NEXT: launched at {{.*}}refused.cu:[[#@LINE+2]] as <<<1, 32, 360448>>>
  // CHECK-NEXT: 4096 static + 360448 dynamic bytes; this device gives a block at most [[#MOST]]
  cudaLaunchKernelEx(&Config, stage<int>, 0);
}
