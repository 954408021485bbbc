// In every layout, a wgmma operand passes in just the lines that the card reads, and is reported in one line less.
// REQUIRES: wgmma
// BUILD: %clang %toolkit --no-cuda-gpu-arch=all --cuda-gpu-arch=sm_90a -O2 %bounds %s -o %t %cudart
// RUN: %t -1 2>&1 | FileCheck %s --check-prefix=RIGHT --implicit-check-not=smemguard
// RUN: for layout in 0 3 9 14 18 23 28 29; do not %t $layout 2>&1 | FileCheck %s || exit 1; done
// RIGHT: right
// CHECK: out-of-bounds: {{[0-9]+}}-byte read (wgmma) across the end of 'pool'

#include "Inputs/program.h"

constexpr int Most = 40 * 1024;
extern __shared__ __align__(1024) uint4 pool[];

/// Whether a product with ones has any element that is not zero.
template <int N, int Transposed>
__device__ __forceinline__ bool multiply(unsigned long long fields) {
  unsigned long long b = fields | (__cvta_generic_to_shared(pool) & 0x3ffff) >> 4;
  unsigned d[18] = {}, any = 0;
#define SIX(i) "+r"(d[i]), "+r"(d[i + 1]), "+r"(d[i + 2]), "+r"(d[i + 3]), "+r"(d[i + 4]), "+r"(d[i + 5])
#define MULTIPLY(shape, outputs)                                                                                                                      \
  asm volatile("wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned." shape ".f16.f16.f16 {" outputs "}, {%18, %18, %18, %18}, %19, 1, 1, 1, %20;" \
               "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"                                                                    \
               : SIX(0), SIX(6), SIX(12) : "r"(0x3c003c00), "l"(b), "n"(Transposed) : "memory")
  if (N == 8)
    MULTIPLY("m64n8k16", "%0, %1");
  else
    MULTIPLY("m64n72k16", "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17");
  for (unsigned word : d)
    any |= word;
  return __syncthreads_or(any);
}

/// Finds the end of the last 16 bytes that the product depends on.
template <int N, int Transposed>
__global__ void measure(unsigned long long fields, int *end) {
  for (int i = threadIdx.x; i < Most / 16; i += 128)
    pool[i] = {};
  for (int i = Most / 16; i--;) {
    __syncthreads();
    pool[i] = {0x3c003c00, 0x3c003c00, 0x3c003c00, 0x3c003c00};
    asm volatile("fence.proxy.async;" ::: "memory");
    __syncthreads();
    if (multiply<N, Transposed>(fields))
      return void(*end = 16 * i + 16);
  }
}

template <int N, int Transposed>
__global__ void use(unsigned long long fields, int *out) { *out = multiply<N, Transposed>(fields); }

int layout, chosen;

template <int N, int Transposed>
void run(int *end) {
  for (unsigned long long swizzle : {0, 1, 2, 3})
    for (unsigned long long leading : {1024, 3072}) {
      if (layout++ != chosen && chosen >= 0)
        continue;
      unsigned long long fields = leading / 16 << 16 | (4096 - leading) / 16 << 32 | swizzle << 62;
      measure<N, Transposed><<<1, 128, Most>>>(fields, end);
      cudaDeviceSynchronize();
      int line = swizzle ? 256 >> swizzle : 16, lines = (*end + line - 1) / line;
      printf("n%d transposed %d swizzle %llu leading %llu: %d\n", N, Transposed, swizzle, leading, *end);
      use<N, Transposed><<<1, 128, (lines - (chosen >= 0)) * line>>>(fields, end);
      cudaDeviceSynchronize();
    }
}

int main(int, char **argv) {
  int *end = managed<int>(1);
  chosen = atoi(argv[1]);
  run<8, 0>(end), run<8, 1>(end), run<72, 0>(end), run<72, 1>(end);
  return verdict(0, [](int) { return true; });
}
