// Weighted parities within groups of seven threads. The block's last threads
// fill no group and stay idle, so the launch gives them no memory. The injected
// bug is one element too few.
#include "workload.h"

constexpr int GROUP = 7;

__global__ void parities(const int *in, int *out, int n, int planes) {
  extern __shared__ int words[];
  int busy = blockDim.x / GROUP * GROUP, t = threadIdx.x;
  int i = blockIdx.x * busy + t, parity = 0;
  if (t >= busy)
    return;
  for (int plane = 0; plane < planes; plane++) {
    words[t] = in[plane * n + i];
    __syncthreads();
    for (int k = 0; k < GROUP; k++)
      parity ^= words[t / GROUP * GROUP + k] * (t % GROUP + k);
    __syncthreads();
  }
  out[i] = parity;
}

static void run(int overrun) {
  int threads = 128, busy = threads / GROUP * GROUP, blocks = scaled(1 << 15);
  int n = blocks * busy, planes = 32;
  Input<int> in(size_t(n) * planes, 1, 1 << 20);
  Buffer<int> out(n);
  measure([&] {
    parities<<<blocks, threads, (busy - overrun) * sizeof(int)>>>(
        in.data, out.data, n, planes);
  });
  for (size_t i : samples(n, 1000)) {
    int parity = 0;
    for (size_t plane = 0; plane < size_t(planes); plane++)
      for (int k = 0; k < GROUP; k++)
        parity ^= in[plane * n + i / GROUP * GROUP + k] * int(i % GROUP + k);
    expect(out.at(i), parity);
  }
}
