// A correct program gains no synchronisation: while a kernel waits for the host,
// the first launch of a checked kernel with a sized extern runs to its end.
// BUILD: %stock %toolkit -O2 -DWAITER -c %s -o %t.o
// BUILD: %clang %toolkit -O2 %bounds %s %t.o -o %t %cudart
// CUDA itself synchronises when it loads a kernel lazily.
// RUN: env CUDA_MODULE_LOADING=EAGER %t 2>&1 | FileCheck %s --implicit-check-not=smemguard
// CHECK: meanwhile: cudaErrorNotReady
// CHECK: at last: cudaSuccess

#include <cstdio>

__global__ void waitFor(volatile int *Flag);

#ifdef WAITER
__global__ void waitFor(volatile int *Flag) {
  // A context's first kernel that can print waits for the earlier ones, and a
  // checked kernel can.
  if (*Flag < 0)
    printf("never\n");
  for (int Ms = 0; !*Flag && Ms != 3000; ++Ms)
    __nanosleep(1000000);
}
#else
__global__ void poke(int *Out, int At) {
  extern __shared__ int Slots[32];
  Slots[At] = 1;
  __syncthreads();
  *Out = Slots[0];
}

int main() {
  int *Words;
  cudaStream_t Busy, Free;
  cudaMallocHost(&Words, 2 * sizeof(int));
  cudaStreamCreateWithFlags(&Busy, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&Free, cudaStreamNonBlocking);
  Words[0] = 0;
  waitFor<<<1, 1, 0, Busy>>>(Words);
  poke<<<1, 32, 0, Free>>>(Words + 1, 31);
  if (cudaStreamSynchronize(Free) == cudaSuccess)
    printf("meanwhile: %s\n", cudaGetErrorName(cudaStreamQuery(Busy)));
  Words[0] = 1;
  printf("at last: %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
#endif
