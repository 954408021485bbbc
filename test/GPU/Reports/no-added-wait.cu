// A correct program gains no synchronisation: a kernel that waits for the host
// holds up neither other launches nor, for long, the exit.
// BUILD: %clang %toolkit -O2 %bounds %s -o %t %cudart
// RUN: env CUDA_MODULE_LOADING=EAGER SMEMGUARD_OPTIONS=exit_wait_ms=200 %t 2>&1 | FileCheck %s --implicit-check-not=smemguard
// CHECK: still running: cudaErrorNotReady

#include <cstdio>

__device__ volatile int Never, Sink;

__global__ void persist() {
  while (!Never)
    ;
}

__global__ void poke(int At) {
  extern __shared__ int Slots[32];
  Slots[At] = 1;
  __syncthreads();
  Sink = Slots[0];
}

int main() {
  cudaStream_t Busy, Free;
  cudaStreamCreateWithFlags(&Busy, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&Free, cudaStreamNonBlocking);
  persist<<<1, 1, 0, Busy>>>();
  poke<<<1, 32, 0, Free>>>(31);
  if (cudaStreamSynchronize(Free) == cudaSuccess)
    printf("still running: %s\n", cudaGetErrorName(cudaStreamQuery(Busy)));
}
