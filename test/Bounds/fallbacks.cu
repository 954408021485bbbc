// Only -smemguard-fallbacks makes the checked body print, and the entry test's text stays out of the format.
// RUN: %checked -O2 %s -o - | FileCheck %s --check-prefix=PLAIN
// RUN: %checked -O2 -mllvm -smemguard-fallbacks -emit-llvm %s -o - | FileCheck %s
// PLAIN-NOT: said_fallback
// CHECK-DAG: c"dynamic bytes >= 4 * blockDim.x\00"
// CHECK-DAG: c"smemguard: note: %s: %s runs its slower
// CHECK:     atomicrmw xchg ptr @__smemguard_said_fallback
// CHECK:     call i32 @vprintf

__global__ void repeat(int n) {
  extern __shared__ volatile int own[];
  for (int i = 0; i < n; ++i)
    own[threadIdx.x] = i;
}
