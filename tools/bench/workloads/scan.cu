// Hillis-Steele scan of each block, swapping two halves of dynamic memory. The
// injected bug is one element too few.
#include "workload.h"

__global__ void scan(const int *in, int *out) {
  extern __shared__ int buffers[];
  int tid = threadIdx.x, n = blockDim.x;
  int *from = buffers, *to = buffers + n;
  from[tid] = in[blockIdx.x * n + tid];
  __syncthreads();
  for (int offset = 1; offset < n; offset *= 2) {
    to[tid] = tid >= offset ? from[tid] + from[tid - offset] : from[tid];
    __syncthreads();
    int *last = from;
    from = to;
    to = last;
  }
  out[blockIdx.x * n + tid] = from[tid];
}

static void run(int overrun) {
  int n = scaled(1 << 25), threads = 1024, blocks = n / threads;
  Input<int> in(n, 1, 1000);
  Buffer<int> out(n);
  measure([&] {
    scan<<<blocks, threads, (2 * threads - overrun) * sizeof(int)>>>(in.data,
                                                                     out.data);
  });
  for (size_t block : samples(blocks, 200)) {
    std::vector<int> got = out.read(block * threads, threads);
    for (int i = 0, sum = 0; i < threads; i++)
      expect(got[i], sum += in[block * threads + i]);
  }
}
