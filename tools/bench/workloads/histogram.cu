// Histograms by atomics on static bins. The injected bug is one datum past the
// last bin.
#include "workload.h"

constexpr int BINS = 1000;

__global__ void histogram(const unsigned short *in, unsigned *out, int n) {
  __shared__ unsigned bins[BINS];
  for (int i = threadIdx.x; i < BINS; i += blockDim.x)
    bins[i] = 0;
  __syncthreads();
  in += size_t(blockIdx.x) * n;
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    atomicAdd(&bins[in[i]], 1);
  __syncthreads();
  for (int i = threadIdx.x; i < BINS; i += blockDim.x)
    out[blockIdx.x * BINS + i] = bins[i];
}

static void run(int overrun) {
  size_t n = 1 << 15, blocks = scaled(8192);
  Input<unsigned short> in(n * blocks, 1, BINS);
  Buffer<unsigned> out(blocks * BINS);
  if (overrun)
    in.set(n * blocks / 2, BINS);
  measure([&] { histogram<<<blocks, 256>>>(in.data, out.data, n); });
  for (size_t block : samples(blocks, 50)) {
    std::vector<unsigned> want(BINS);
    for (size_t i = 0; i < n; i++)
      want[in[block * n + i]]++;
    expect(out.read(block * BINS, BINS) == want, true);
  }
}
