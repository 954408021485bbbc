// A kernel can launch one that another unit defines, and a declaration does not hide the attributes of a definition.
// The two units have one file name, and still link; so do a static variable that the host uses, `new` and an abstract class.
// RUN: smemguard-nvcc -arch=sm_90 -dc -DPARENT %s -o %t.parent.o
// RUN: smemguard-nvcc -arch=sm_90 -dlink %t.parent.o -rdc=true %s -o %t.o
// RUN: smemguard-nvcc -arch=sm_90 -rdc=true -ptx %s -o - | FileCheck %s
// CHECK: .entry _Z5childPi(
// CHECK: .maxnreg 40

#include <stdio.h>

__global__ void child(int *out);

#ifdef PARENT
struct Abstract {
  __device__ virtual void run() = 0;
  __device__ __noinline__ Abstract() { printf("%p", this); }
};
struct Concrete : Abstract {
  __device__ void run() override {}
};
__global__ void parent(int *out) {
  Concrete object;
  child<<<1, 1>>>(out);
}
#else
static __device__ int *last;
__global__ void __maxnreg__(40) child(int *out) { *out = *(last = new int); }
void forget(int *none) { cudaMemcpyToSymbol(last, &none, sizeof none); }
#endif
