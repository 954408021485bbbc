// Tensor-core matrix product through skewed tiles in dynamic memory. The
// injected bug is one element too few.
#include "workload.h"
#include <mma.h>

using namespace nvcuda::wmma;

constexpr int TILE = 64, STRIDE = TILE + 8;

__global__ __launch_bounds__(128) void gemm(const half *a, const half *b,
                                            float *c, int n) {
  extern __shared__ __align__(32) half tiles[];
  half *as = tiles, *bs = tiles + TILE * STRIDE;
  int warp = threadIdx.x / 32, warpRow = warp / 2 * 32, warpCol = warp % 2 * 32;
  int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
  fragment<accumulator, 16, 16, 16, float> sums[2][2];
  for (auto &row : sums)
    for (auto &sum : row)
      fill_fragment(sum, 0);

  for (int t = 0; t < n; t += TILE) {
    for (int i = threadIdx.x; i < TILE * TILE / 8; i += blockDim.x) {
      int y = i / (TILE / 8), x = i % (TILE / 8) * 8;
      *(int4 *)&as[y * STRIDE + x] = *(const int4 *)&a[(top + y) * n + t + x];
      *(int4 *)&bs[y * STRIDE + x] = *(const int4 *)&b[(t + y) * n + left + x];
    }
    __syncthreads();
    for (int k = 0; k < TILE; k += 16) {
      fragment<matrix_a, 16, 16, 16, half, row_major> fa[2];
      fragment<matrix_b, 16, 16, 16, half, row_major> fb[2];
      for (int i = 0; i < 2; i++) {
        load_matrix_sync(fa[i], as + (warpRow + 16 * i) * STRIDE + k, STRIDE);
        load_matrix_sync(fb[i], bs + k * STRIDE + warpCol + 16 * i, STRIDE);
      }
      for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++)
          mma_sync(sums[i][j], fa[i], fb[j], sums[i][j]);
    }
    __syncthreads();
  }
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 2; j++)
      store_matrix_sync(c + (top + warpRow + 16 * i) * n + left + warpCol +
                            16 * j,
                        sums[i][j], n, mem_row_major);
}

static void run(int overrun) {
  // The last row needs no skew.
  int n = scaledSide(3072), cells = (2 * TILE - 1) * STRIDE + TILE;
  Input<half> a(n * n, 1, 8), b(n * n, 2, 8);
  Buffer<float> c(n * n);
  measure([&] {
    gemm<<<dim3(n / TILE, n / TILE), 128, (cells - overrun) * sizeof(half)>>>(
        a.data, b.data, c.data, n);
  });
  expectProduct(c, a, b, n);
}
