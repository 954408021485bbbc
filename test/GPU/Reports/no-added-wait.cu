// A correct program gains no synchronisation: while a kernel waits for the host,
// the first launch of a checked or guarded kernel runs to its end. Nor does it
// lose the right to size the printf buffer.
// BUILD: %clang %toolkit -O2 %bounds %s -o %t.checked %cudart
// BUILD: %clang %toolkit -O2 %s -o %t.guarded %cudart
// CUDA itself synchronises when it loads a kernel lazily, so the program sees to it that it does not.
// RUN: for program in %t.checked %t.guarded; do \
// RUN:   env CUDA_MODULE_LOADING=EAGER $program 2>&1 | FileCheck %s --implicit-check-not=smemguard && \
// RUN:   env CUDA_MODULE_LOADING=LAZY $program preload 2>&1 | FileCheck %s --implicit-check-not=smemguard || exit 1; done
// CHECK: meanwhile: cudaErrorNotReady
// CHECK: at last: cudaSuccess
// CHECK: smaller: cudaSuccess
// CHECK: smemguard: the printf buffer stays at {{[0-9]+}} bytes; to have 67108864, set cudaLimitPrintfFifoSize before the first launch
// CHECK: larger: cudaSuccess
// CHECK: left over: cudaSuccess

#include <cstdio>

__global__ void waitFor(volatile int *Flag) {
  for (int Ms = 0; !*Flag && Ms != 3000; ++Ms)
    __nanosleep(1000000);
}

__global__ void poke(int *Out, int At) {
  extern __shared__ int Slots[32];
  Slots[At] = 1;
  __syncthreads();
  *Out = Slots[0];
}

static void say(const char *What, cudaError_t Error) { fprintf(stderr, "%s: %s\n", What, cudaGetErrorName(Error)); }

int main(int Argc, char **) {
  int *Words;
  cudaStream_t Busy, Free;
  cudaMallocHost(&Words, 2 * sizeof(int));
  cudaStreamCreateWithFlags(&Busy, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&Free, cudaStreamNonBlocking);
  if (cudaFuncAttributes Attributes; Argc > 1)
    cudaFuncGetAttributes(&Attributes, poke);
  Words[0] = 0;
  waitFor<<<1, 1, 0, Busy>>>(Words);
  poke<<<1, 32, 0, Free>>>(Words + 1, 31);
  if (cudaStreamSynchronize(Free) == cudaSuccess)
    say("meanwhile", cudaStreamQuery(Busy));
  Words[0] = 1;
  say("at last", cudaDeviceSynchronize());
  say("smaller", cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 1 << 20));
  say("larger", cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 1 << 26));
  say("left over", cudaGetLastError());
}
