// A kernel is never held to fewer registers than one of its instructions needs, which ptxas would refuse.
// REQUIRES: cuda
// RUN: %clang %bare %device %bounds --no-cuda-gpu-arch=all --cuda-gpu-arch=sm_90a -O2 -Xcuda-ptxas -v -c %s -o /dev/null 2>&1 | FileCheck %s
// CHECK: entry function '__smemguard_spare
// CHECK: Used 9{{[0-6]}} registers

#include "../Inputs/wgmma.h"

__global__ void kernel(float *out, int i, unsigned long long descriptor) {
  __shared__ int tile[64];
  float sums[64] = {};
  out[0] = tile[i];
  tile[0] = i;
  multiply64x128(sums, descriptor, descriptor);
#pragma unroll
  for (int n = 0; n < 64; n++)
    out[n * 128 + threadIdx.x] = sums[n];
}
