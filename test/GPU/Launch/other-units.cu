// A unit that sees no sized extern launches a library's kernels that have them.
// BUILD: %clang %toolkit -O2 -DLIBRARY -fPIC -shared %s -o %t.so %cudart -Wl,-soname,other-units.cu.tmp.so
// BUILD: %clang %toolkit -O2 %s -c -o %t.o
// BUILD: clang++ %t.o %t.so -o %t %cudart -Wl,-rpath,'$ORIGIN'
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=smemguard
// CHECK: by name: 60000
// CHECK: by pointer: 60004

template <int Count>
__global__ void exported(unsigned *Out);

#ifdef LIBRARY
template <int Count>
__global__ void exported(unsigned *Out) {
  extern __shared__ volatile unsigned Table[15001];
  Table[Count - 1] = Count * 4;
  *Out = Table[Count - 1];
}
template __global__ void exported<15000>(unsigned *);
template __global__ void exported<15001>(unsigned *);
#else
#include <cstdio>

int main() {
  unsigned *Out;
  cudaMallocHost(&Out, sizeof *Out);
  exported<15000><<<1, 1>>>(Out);
  cudaDeviceSynchronize();
  printf("by name: %u\n", *Out);
  void *Arguments[] = {&Out};
  cudaLaunchKernel((void *)exported<15001>, 1, 1, Arguments);
  cudaDeviceSynchronize();
  printf("by pointer: %u\n", *Out);
}
#endif
