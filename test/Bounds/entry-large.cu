// A kernel of over 20,000 instructions, as unrolled matrix code has, still gets an entry test.
// RUN: %checked -O1 -emit-llvm -Rpass=smemguard %s -o /dev/null 2>&1 | FileCheck %s --implicit-check-not="in place"
// CHECK: is checked once, at entry

#define TEN(x) x x x x x x x x x x

__global__ void large(volatile int *data, int n) {
  extern __shared__ volatile int own[];
  for (int i = 0; i < n; ++i) {
    own[threadIdx.x] = i;
    TEN(TEN(TEN(TEN(*data = *data;))))
  }
}
