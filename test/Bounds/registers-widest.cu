// A kernel is never held to fewer registers than one of its instructions needs, which ptxas would refuse.
// REQUIRES: cuda
// RUN: for mode in -fno-gpu-rdc -fgpu-rdc; do %clang %bare %device %bounds --no-cuda-gpu-arch=all --cuda-gpu-arch=sm_90a -O2 -Xcuda-ptxas -v $mode -c %s -o %t.o 2> %t$mode || exit 1; done
// RUN: FileCheck %s < %t-fno-gpu-rdc
// CHECK: entry function '_Z6kernel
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

// Small as it is, ptxas wants 64 registers for this one.
__device__ void doubles(double *d) {
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%4}, {%4}, {%0,%1,%2,%3};"
      : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3])
      : "d"(d[4]));
}
