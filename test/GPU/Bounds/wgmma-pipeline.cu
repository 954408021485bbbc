// One thread's fault is reported while its warpgroup's multiplications are under way, and a correct run gives the right sums.
// REQUIRES: wgmma
// BUILD: for mode in bounds recover; do \
// BUILD:   %clang %toolkit --no-cuda-gpu-arch=all --cuda-gpu-arch=sm_90a -O2 -mllvm -smemguard-$mode %s -o %t.$mode %cudart || exit 1; done
// RUN: for mode in bounds recover; do \
// RUN:   %t.$mode -1 2>&1 | FileCheck %s --check-prefix=RIGHT --implicit-check-not=smemguard && \
// RUN:   not %t.$mode 37 2>&1 | FileCheck %s || exit 1; done
// RIGHT: right

#include "Inputs/program.h"

constexpr int Threads = 128, Halves = 4096, Steps = 8;

__global__ void multiply(float *out, int culprit) {
  __shared__ __align__(128) short ones[Halves];
  for (int i = threadIdx.x; i < Halves; i += Threads)
    ones[i] = 0x3c00;
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  unsigned long long tile = (__cvta_generic_to_shared(ones) & 0x3ffff) >> 4 | 8ull << 16 | 16ull << 32;
  float d[4] = {out[0], out[1], out[2], out[3]};
  int at = 0;
  for (int step = 0; step < Steps * blockDim.y; step++) {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    for (int k = 0; k < 2; k++) {
      asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, %4, %4, 1, 1, 1, 0, 0;" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "l"(tile));
      // CHECK:      2-byte read past the end of 'ones'
      // CHECK-NEXT: wgmma-pipeline.cu:[[#@LINE+1]]:{{.*}}thread (37,0,0)
      at = ((volatile short *)ones)[at + (threadIdx.x == culprit && step == 3) * Halves] & 0xff;
    }
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;" ::: "memory");
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])::"memory");
  out[4 + threadIdx.x] = d[0] + d[1] + d[2] + d[3];
}

int main(int, char **argv) {
  float *out = managed<float>(4 + Threads);
  multiply<<<1, Threads>>>(out, atoi(argv[1]));
  return verdict(Threads, [&](int i) { return out[4 + i] == 4 * 16 * 2 * Steps; });
}
