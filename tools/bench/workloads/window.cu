// A moving sum whose neighbours come from the block's tile if a signed
// difference says so, and else from global memory. The injected bug is one
// element too few.
#include "workload.h"

__global__ void movingSum(const int *in, int *out, int n, int radius) {
  extern __shared__ int tile[];
  int width = blockDim.x, first = blockIdx.x * width, i = first + threadIdx.x;
  tile[threadIdx.x] = in[i];
  __syncthreads();
  int sum = 0;
  for (int j = i - radius; j <= i + radius; j++)
    if (j - first >= 0 && j - first < width)
      sum += tile[j - first];
    else if (j >= 0 && j < n)
      sum += in[j];
  out[i] = sum;
}

static void run(int overrun) {
  int n = scaled(1 << 24), threads = 512, radius = 16;
  Input<int> in(n, 1, 1000);
  Buffer<int> out(n);
  measure([&] {
    movingSum<<<n / threads, threads, (threads - overrun) * sizeof(int)>>>(
        in.data, out.data, n, radius);
  });
  for (int i : samples(n, 1000)) {
    int sum = 0;
    for (int j = std::max(i - radius, 0); j <= std::min(i + radius, n - 1); j++)
      sum += in[j];
    expect(out.at(i), sum);
  }
}
