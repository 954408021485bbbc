// Bitonic sort of each block's keys in a static array. The injected bug is a
// length one too large.
#include "workload.h"

constexpr int CAPACITY = 1024;

__global__ void sort(const int *in, int *out, unsigned n) {
  __shared__ int keys[CAPACITY];
  for (unsigned i = threadIdx.x; i < n; i += blockDim.x)
    keys[i] = in[blockIdx.x * n + i];
  __syncthreads();
  for (unsigned size = 2; size <= n; size <<= 1)
    for (unsigned stride = size / 2; stride > 0; stride >>= 1) {
      unsigned low = 2 * threadIdx.x - (threadIdx.x & (stride - 1));
      int a = keys[low], b = keys[low + stride];
      if ((a > b) == ((low & size) == 0)) {
        keys[low] = b;
        keys[low + stride] = a;
      }
      __syncthreads();
    }
  for (unsigned i = threadIdx.x; i < n; i += blockDim.x)
    out[blockIdx.x * n + i] = keys[i];
}

static void run(int overrun) {
  int n = CAPACITY + overrun, blocks = scaled(16384);
  Input<int> in(n * blocks, 1, 1 << 30);
  Buffer<int> out(n * blocks);
  measure([&] { sort<<<blocks, n / 2>>>(in.data, out.data, n); });
  for (size_t block : samples(blocks, 200))
    expectSorted(out, in, block * n, n);
}
