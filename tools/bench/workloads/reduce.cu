// Tree reduction in dynamic memory. The injected bug is one element too few.
#include "workload.h"

__global__ void reduce(const int *in, int *out, unsigned n) {
  extern __shared__ int partial[];
  unsigned tid = threadIdx.x, i = blockIdx.x * blockDim.x + tid;
  partial[tid] = i < n ? in[i] : 0;
  __syncthreads();
  for (unsigned s = blockDim.x / 2; s > 0; s >>= 1) {
    if (tid < s)
      partial[tid] += partial[tid + s];
    __syncthreads();
  }
  if (tid == 0)
    out[blockIdx.x] = partial[0];
}

static void run(int overrun) {
  int n = scaled(1 << 26), threads = 256, blocks = n / threads;
  Input<int> in(n, 1, 1000);
  Buffer<int> out(blocks);
  measure([&] {
    reduce<<<blocks, threads, (threads - overrun) * sizeof(int)>>>(in.data,
                                                                   out.data, n);
  });
  for (size_t block : samples(blocks, 1000)) {
    int sum = 0;
    for (int i = 0; i < threads; i++)
      sum += in[block * threads + i];
    expect(out.at(block), sum);
  }
}
