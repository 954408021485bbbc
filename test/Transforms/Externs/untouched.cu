// A kernel with nothing to rewrite gets the stock PTX, also beside one that is rewritten.
// RUN: for level in 0 2; do \
// RUN:   %stock %bare %device -O$level -S %s -o %t.stock && \
// RUN:   %clang %bare %device -O$level -S %s -o %t.ours && cmp %t.stock %t.ours && \
// RUN:   %clang %bare %device -O$level -S %s -o %t.beside -DSIZED && \
// RUN:   diff <(sed -n '/^.visible .entry first/,/^}/p' %t.stock) <(sed -n '/^.visible .entry first/,/^}/p' %t.beside) && \
// RUN:   FileCheck %s < %t.beside || exit 1; done
// CHECK-DAG: .entry first(
// CHECK-DAG: __smemguard_need_third

extern __shared__ int ints[];
extern __shared__ float floats[];
__attribute__((noinline)) __device__ int at(int i) { return ints[i]; }

extern "C" __global__ void first(int *out) { *out = at(*out) + ints[3]; }
extern "C" __global__ void second(float *out) { *out = floats[2]; }
#ifdef SIZED
extern "C" __global__ void third(int *out) {
  extern __shared__ int sized[8];
  *out = at(sized[2]);
}
#endif
