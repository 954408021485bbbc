// A producer that gives up its registers shares no report with the consumers, or ptxas would serialise their wgmma.
// REQUIRES: cuda
// RUN: %clang %bare %device %bounds -O3 -w -c -Xcuda-ptxas -v --no-cuda-gpu-arch=all --cuda-gpu-arch=sm_90a %s -o /dev/null 2>&1 | FileCheck %s --implicit-check-not=serialized
// CHECK: Used {{[0-9]+}} registers

#define FOUR(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#define SIXTEEN(i) FOUR(i), FOUR(i + 4), FOUR(i + 8), FOUR(i + 12)
#define TEN(t) ",%" #t "0,%" #t "1,%" #t "2,%" #t "3,%" #t "4,%" #t "5,%" #t "6,%" #t "7,%" #t "8,%" #t "9"

__global__ void __launch_bounds__(384, 1) multiply(float *out, const int *stages, int steps) {
  extern __shared__ __align__(1024) char tiles[];
  if (threadIdx.x < 128) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    tiles[stages[threadIdx.x]] = 1;
    return;
  }
  asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
  float d[64] = {};
  for (int step = 0; step < steps; ++step) {
    unsigned long tile = ((unsigned)__cvta_generic_to_shared(tiles + stages[step]) & 0x3FFFF) >> 4 | 64ul << 32 | 1ul << 62;
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9" TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) ",%60,%61,%62,%63}, %64, %64, 1, 1, 1, 0, 0;"
                 : SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48) : "l"(tile));
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;" ::: "memory");
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;" : SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48)::"memory");
#pragma unroll
  for (int i = 0; i < 64; ++i)
    out[i * 256 + threadIdx.x] = d[i];
}
