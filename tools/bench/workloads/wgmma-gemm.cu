// The main loop of a Hopper matrix product: two warpgroups multiply tiles from
// a ring of stages, with one group of wgmma always under way. The injected bug
// is a stage too many.
#include "workload.h"

constexpr int STAGES = 3, STAGE_BYTES = 32768, THREADS = 256, SUMS = 64;

__device__ unsigned long long describe(const char *tile) {
  return (__cvta_generic_to_shared(tile) & 0x3ffff) >> 4 | 1ull << 16 |
         64ull << 32 | 1ull << 62;
}

#define EIGHT(at)                                                              \
  "+f"(d[at]), "+f"(d[at + 1]), "+f"(d[at + 2]), "+f"(d[at + 3]),              \
      "+f"(d[at + 4]), "+f"(d[at + 5]), "+f"(d[at + 6]), "+f"(d[at + 7])
#define SUMS_IN_PLACE                                                          \
  EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24), EIGHT(32), EIGHT(40), EIGHT(48),   \
      EIGHT(56)

__global__ void __launch_bounds__(THREADS)
    multiply(float *out, int steps, int stages) {
  extern __shared__ __align__(1024) char ring[];
  for (int i = threadIdx.x; i < STAGES * STAGE_BYTES / 4; i += THREADS)
    reinterpret_cast<unsigned *>(ring)[i] = 0x3c003c00; // Two halves of 1.
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  float d[SUMS];
#pragma unroll
  for (int i = 0; i < SUMS; i++)
    d[i] = threadIdx.x % 2;
  for (int step = 0, stage = 0; step < steps; step++) {
    const char *b = ring + stage * STAGE_BYTES,
               *a = b + 16384 + threadIdx.x / 128 * 8192;
    asm volatile("wgmma.fence.sync.aligned;" : SUMS_IN_PLACE::"memory");
#pragma unroll
    for (int k = 0; k < 4; k++)
      asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
                   "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, "
                   "%13, %14, %15, "
                   "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, "
                   "%27, %28, %29, %30, %31, "
                   "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, "
                   "%43, %44, %45, %46, %47, "
                   "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, "
                   "%59, %60, %61, %62, %63"
                   "}, %64, %65, 1, 1, 1, 0, 0;"
                   : SUMS_IN_PLACE
                   : "l"(describe(a + 32 * k)), "l"(describe(b + 32 * k)));
    asm volatile(
        "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;" ::
            : "memory");
    stage = stage + 1 == stages ? 0 : stage + 1;
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;" : SUMS_IN_PLACE::"memory");
  float total = 0;
#pragma unroll
  for (int i = 0; i < SUMS; i++)
    total += d[i];
  out[blockIdx.x * THREADS + threadIdx.x] = total;
}

static void run(int overrun) {
  int blocks = scaled(264), steps = 512, bytes = STAGES * STAGE_BYTES;
  Buffer<float> out(blocks * THREADS);
  check(cudaFuncSetAttribute(
      multiply, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  measure([&] {
    multiply<<<blocks, THREADS, bytes>>>(out.data, steps, STAGES + overrun);
  });
  for (size_t i : samples(blocks * THREADS, 50))
    expect(out.at(i), SUMS * (64 * steps + i % 2));
}
