// ptxas serialises no wgmma in the checked build, wherever a test falls in the pipeline.
// REQUIRES: cuda
// RUN: for mode in -O1 -O3 "-O3 -fgpu-rdc"; do flags="$mode --no-cuda-gpu-arch=all --cuda-gpu-arch=sm_90a"; %resources | grep "^4 compared" || exit 1; done
// RUN: flags="-O3 --no-cuda-gpu-arch=all --cuda-gpu-arch=sm_90a"
// RUN: %clang %bare %device -w -c -Xcuda-ptxas -v $flags -mllvm -smemguard-recover %s -o /dev/null 2>&1 | not grep serialized

// Nor does the guard of a sized extern.
// RUN: %clang %bare %device -w -c -Xcuda-ptxas -v $flags -DSIZE=65536 %s -o /dev/null 2>&1 | not grep serialized

#ifndef SIZE
#define SIZE
#endif

__device__ __forceinline__ unsigned long describe(void *start) { return ((unsigned)__cvta_generic_to_shared(start) & 0x3FFFF) >> 4 | 1ul << 16 | 64ul << 32 | 1ul << 62; }

enum Shape { Drained,
             Overlapped,
             ReadsBetween,
             ReadsAfter };

template <Shape How>
__global__ void __launch_bounds__(256) multiply(float *out, const int *stages, int steps) {
  extern __shared__ __align__(128) char tiles[SIZE];
  float d[4] = {out[0], out[1], out[2], out[3]}, extra = 0;
  for (int step = 0; step < steps; ++step) {
    char *a = tiles + stages[step] * 16384 + threadIdx.x / 128 * 8192;
    int at = stages[step + threadIdx.x];
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.bf16.bf16 {%0,%1,%2,%3}, %4, %5, 1, 1, 1, 0, 0;"
                   : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                   : "l"(describe(a + 32 * k)), "l"(describe(a + 4096 + 32 * k)));
      if (How == ReadsBetween)
        at = ((volatile int *)tiles)[at];
    }
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    if (How != Overlapped)
      extra += How == Drained ? 0 : ((float *)tiles)[at];
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(How == Drained ? 0 : 1) : "memory");
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])::"memory");
  out[threadIdx.x] = d[0] + d[1] + d[2] + d[3] + extra;
}

template __global__ void multiply<Drained>(float *, const int *, int);
template __global__ void multiply<Overlapped>(float *, const int *, int);
template __global__ void multiply<ReadsBetween>(float *, const int *, int);
template __global__ void multiply<ReadsAfter>(float *, const int *, int);
