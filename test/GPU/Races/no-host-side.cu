// A kernel that is loaded through the driver API keeps its result, and says once that its races are not checked.
// BUILD: %clang %toolkit %device -O2 -mllvm -smemguard-races -mllvm -smemguard-uninit -S %s -o %t.ptx
// BUILD: %stock %toolkit --cuda-host-only %s -o %t %cudart -ldl
// RUN: %t %t.ptx | FileCheck %s --implicit-check-not=smemguard
// CHECK: smemguard: races and unwritten values are not checked, because no host code
// CHECK: mirrored

#ifdef __CUDA_ARCH__
extern "C" __global__ void mirror(int *Out) {
  __shared__ int Slots[64];
  Slots[threadIdx.x] = threadIdx.x;
  __syncthreads();
  Out[threadIdx.x] = Slots[63 - threadIdx.x];
}
#else
#include "../Launch/Inputs/require.h"
#include <cuda.h>
#include <dlfcn.h>

#define DRIVER(Name) ((decltype(&Name))dlsym(dlopen("libcuda.so.1", RTLD_NOW), #Name))

int main(int, char **Argv) {
  int *Out, Host[64];
  CUDA(cudaMalloc(&Out, sizeof Host));
  CUmodule Module;
  CUfunction Kernel;
  void *Arguments[] = {&Out};
  REQUIRE(!DRIVER(cuModuleLoad)(&Module, Argv[1]));
  REQUIRE(!DRIVER(cuModuleGetFunction)(&Kernel, Module, "mirror"));
  for (int Again = 0; Again != 2; ++Again)
    REQUIRE(!DRIVER(cuLaunchKernel)(Kernel, 32, 1, 1, 64, 1, 1, 0, 0, Arguments, 0));
  CUDA(cudaMemcpy(Host, Out, sizeof Host, cudaMemcpyDeviceToHost));
  for (int I = 0; I != 64; ++I)
    REQUIRE(Host[I] == 63 - I);
  puts("mirrored");
}
#endif
