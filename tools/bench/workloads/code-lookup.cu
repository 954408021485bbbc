// Distances by product quantisation: each vector is sixteen codes in global
// memory, and each code picks an entry of a table. The injected bug is one code
// past the end of the last row.
#include "workload.h"

constexpr int PARTS = 16, CODES = 256;

__global__ void distances(const int *entries, const int *codes, int *out,
                          int n) {
  __shared__ int table[PARTS][CODES];
  for (int i = threadIdx.x; i < PARTS * CODES; i += blockDim.x)
    table[i / CODES][i % CODES] = entries[i];
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n;
       i += gridDim.x * blockDim.x) {
    int sum = 0;
    for (int part = 0; part < PARTS; part++)
      sum += table[part][codes[part * n + i]];
    out[i] = sum;
  }
}

static void run(int overrun) {
  int n = scaled(1 << 24);
  Input<int> entries(PARTS * CODES, 1, 1000), codes(PARTS * n, 2, CODES);
  Buffer<int> out(n);
  if (overrun)
    codes.set(PARTS * n - 1, CODES);
  measure([&] {
    distances<<<n / 16384, 256>>>(entries.data, codes.data, out.data, n);
  });
  for (size_t i : samples(n, 1000)) {
    int sum = 0;
    for (int part = 0; part < PARTS; part++)
      sum += entries[part * CODES + codes[part * n + i]];
    expect(out.at(i), sum);
  }
}
