// A kernel that is loaded through the driver API prints its own report, once.
// BUILD: %clang %toolkit %device -O2 %bounds -S %s -o %t.ptx
// BUILD: %stock %toolkit --cuda-host-only %s -o %t %cudart -ldl
// RUN: %t %t.ptx 32 | FileCheck %s --implicit-check-not=smemguard
// RUN: %t %t.ptx 31 | FileCheck %s --check-prefix=FINE --implicit-check-not=smemguard

#ifdef __CUDA_ARCH__
extern "C" __global__ void poke(int At) {
  __shared__ volatile int Slots[32];
  // CHECK:      smemguard: out-of-bounds: 4-byte write of 'Slots'
  // CHECK-NEXT: at {{.*}}100%s "odd" \é.cu:7:{{[0-9]+}} in poke, thread (0,0,0) of block (0,0,0)
  // CHECK-NEXT: byte 128 of 128
#line 7 "100%s \"odd\" \\é.cu"
  Slots[At] = 1;
}
#else
#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <dlfcn.h>

#define DRIVER(Name) \
  ((decltype(&Name))dlsym(dlopen("libcuda.so.1", RTLD_NOW), #Name))

int main(int, char **Argv) {
  cudaFree(nullptr);
  CUmodule Module;
  CUfunction Kernel;
  int At = atoi(Argv[2]);
  void *Arguments[] = {&At};
  DRIVER(cuModuleLoad)(&Module, Argv[1]);
  DRIVER(cuModuleGetFunction)(&Kernel, Module, "poke");
  DRIVER(cuLaunchKernel)(Kernel, 64, 1, 1, 256, 1, 1, 0, 0, Arguments, 0);
  // CHECK: cudaErrorLaunchFailure
  // FINE: cudaSuccess
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
#endif
