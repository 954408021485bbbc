// Matrix product in static tiles. The injected bug is a block one thread too
// wide.
#include "workload.h"

constexpr int TILE = 16;

__global__ void matmul(const float *a, const float *b, float *c, int n) {
  __shared__ float as[TILE][TILE], bs[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
  float sum = 0;
  for (int t = 0; t < n; t += TILE) {
    as[ty][tx] = row < n && t + tx < n ? a[row * n + t + tx] : 0;
    bs[ty][tx] = col < n && t + ty < n ? b[(t + ty) * n + col] : 0;
    __syncthreads();
    for (int k = 0; k < TILE; k++)
      sum += as[ty][k] * bs[k][tx];
    __syncthreads();
  }
  if (row < n && col < n)
    c[row * n + col] = sum;
}

static void run(int overrun) {
  int n = scaledSide(1200), tiles = (n + TILE - 1) / TILE;
  Input<float> a(n * n, 1, 8), b(n * n, 2, 8);
  Buffer<float> c(n * n);
  measure([&] {
    matmul<<<dim3(tiles, tiles), dim3(TILE + overrun, TILE)>>>(a.data, b.data,
                                                               c.data, n);
  });
  expectProduct(c, a, b, n);
}
