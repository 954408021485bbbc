// Radix-2 FFT of each block's signal in dynamic memory. The injected bug is one
// element too few.
#include "workload.h"

__global__ void fft(const float2 *in, float2 *out, int bits) {
  extern __shared__ float2 signal[];
  int n = 1 << bits;
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    signal[__brev(i) >> (32 - bits)] = in[blockIdx.x * n + i];
  __syncthreads();
  for (int half = 1; half < n; half *= 2) {
    for (int i = threadIdx.x; i < n / 2; i += blockDim.x) {
      int k = i & (half - 1), low = 2 * (i - k) + k;
      float angle = -3.14159265f * k / half, s = __sinf(angle),
            c = __cosf(angle);
      float2 a = signal[low], b = signal[low + half];
      float2 turned = {b.x * c - b.y * s, b.x * s + b.y * c};
      signal[low] = {a.x + turned.x, a.y + turned.y};
      signal[low + half] = {a.x - turned.x, a.y - turned.y};
    }
    __syncthreads();
  }
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    out[blockIdx.x * n + i] = signal[i];
}

static void run(int overrun) {
  int bits = 10, n = 1 << bits, blocks = scaled(16384);
  Input<float> in(2 * n * blocks, 1, 16);
  Buffer<float2> out(n * blocks);
  measure([&] {
    fft<<<blocks, 256, (n - overrun) * sizeof(float2)>>>((float2 *)in.data,
                                                         out.data, bits);
  });
  for (size_t i : samples(n * blocks, 300)) {
    double re = 0, im = 0;
    for (size_t j = 0, first = i / n * n; j < size_t(n); j++) {
      double angle = -2 * M_PI * (i * j % n) / n;
      int x = in[2 * (first + j)], y = in[2 * (first + j) + 1];
      re += x * cos(angle) - y * sin(angle);
      im += x * sin(angle) + y * cos(angle);
    }
    float2 got = out.at(i);
    expect(hypot(got.x - re, got.y - im), 0, 0.1);
  }
}
