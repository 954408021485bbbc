// One name used with and without a size is refused, since it is one symbol.
// RUN: not %clang %bare %device -DOTHER=s -S %s -o %t 2>&1 | FileCheck %s
// RUN: %clang %bare %device -DOTHER=t -S %s -o %t 2>&1 | count 0

__global__ void sized(float *out) {
  // CHECK: mixed-sizes.cu:[[@LINE+1]]:27: error: extern shared array 's' is used both with a size and without one [smemguard-extern-conflict]
  extern __shared__ float s[100];
  *out = s[99];
}
__global__ void unsized(float *out) {
  // CHECK: mixed-sizes.cu:[[@LINE+1]]:27: note: this declares the same variable
  extern __shared__ float OTHER[];
  *out = OTHER[200];
}
