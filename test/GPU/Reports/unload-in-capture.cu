// Closing a checked library leaves alone a stream capture that the program has begun.
// BUILD: %clang %toolkit -O2 %bounds -DLIBRARY -fPIC -shared %s -o %t.so %cudart
// BUILD: %stock %toolkit -O2 %s -o %t %cudart -ldl
// RUN: %t %t.so 2>&1 | FileCheck %s --implicit-check-not=smemguard
// CHECK: passed

#ifdef LIBRARY
static __device__ int Sink;

static __global__ void poke(int At) {
  __shared__ int Slots[32];
  Slots[At] = 1;
  __syncthreads();
  Sink = Slots[threadIdx.x];
}

extern "C" void launch() { poke<<<1, 1>>>(0); }
#else
#include "../Launch/Inputs/require.h"
#include <dlfcn.h>

__global__ void idle() {}

int main(int, char **Argv) {
  void *Library = dlopen(Argv[1], RTLD_NOW | RTLD_LOCAL);
  ((void (*)())dlsym(Library, "launch"))();
  cudaStream_t Stream;
  cudaGraph_t Graph;
  CUDA(cudaStreamCreateWithFlags(&Stream, cudaStreamNonBlocking));
  CUDA(cudaStreamBeginCapture(Stream, cudaStreamCaptureModeRelaxed));
  idle<<<1, 1, 0, Stream>>>();
  dlclose(Library);
  CUDA(cudaStreamEndCapture(Stream, &Graph));
  puts("passed");
}
#endif
