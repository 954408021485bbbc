// A kernel's static total, through callees and with padding, is checked against its architecture's limit.
// RUN: not %clang %bare %device -O2 -S %s -o %t 2>&1 | FileCheck %s --implicit-check-not=error: --implicit-check-not=backtrace
// RUN: %clang %bare %device -O2 -DLAST=16376 -S %s -o %t 2>&1 | count 0
// RUN: clang++ -fpass-plugin=%plugin --cuda-gpu-arch=sm_90a %bare %device -O2 -S %s -o %t 2>&1 | count 0

#ifndef LAST
#define LAST 16377
#endif

__shared__ char flag[1];
// CHECK: static-size.cu:[[@LINE+2]]:19: error: 'kernel' uses 49153 bytes of static shared memory (7 of them padding), over the limit of 49152 on sm_90 [smemguard-static-size]
// CHECK: note: 'wide' takes 32768 bytes (4096 elements of 'double')
__shared__ double wide[4096];

__device__ __attribute__((noinline)) char *callee() {
  // CHECK: static-size.cu:[[@LINE+1]]:19: note: 'inCallee' takes 16377 bytes
  __shared__ char inCallee[LAST];
  return inCallee;
}
// CHECK: note: make it smaller, or declare it 'extern __shared__' with its size

__global__ void kernel(void **out) {
  out[0] = flag, out[1] = wide, out[2] = callee();
}

// ptxas never sees what the optimiser removes.
__global__ void optimised(int *out) {
  __shared__ int dead[20000];
  bool used = false;
  if (used)
    *out = dead[*out];
}
