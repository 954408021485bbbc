// Matrix product with 8 by 8 results a thread in registers, and vector copies.
// The injected bug is one thread too many, which stores a float4 past a tile.
#include "workload.h"

constexpr int BM = 128, BN = 128, BK = 8, TM = 8, TN = 8;

__global__ void matmul(const float *a, const float *b, float *c, int n) {
  __shared__ __align__(16) float as[BK * BM], bs[BK * BN];
  int threadCol = threadIdx.x % (BN / TN), threadRow = threadIdx.x / (BN / TN);
  int rowA = threadIdx.x / (BK / 4), colA = threadIdx.x % (BK / 4) * 4;
  int rowB = threadIdx.x / (BN / 4), colB = threadIdx.x % (BN / 4) * 4;
  a += blockIdx.y * BM * n;
  b += blockIdx.x * BN;
  c += blockIdx.y * BM * n + blockIdx.x * BN;

  float sums[TM][TN] = {}, left[TM], right[TN];
  for (int t = 0; t < n; t += BK) {
    *(float4 *)&bs[rowB * BN + colB] =
        *(const float4 *)&b[(t + rowB) * n + colB];
    float4 v = *(const float4 *)&a[rowA * n + t + colA];
    as[(colA + 0) * BM + rowA] = v.x;
    as[(colA + 1) * BM + rowA] = v.y;
    as[(colA + 2) * BM + rowA] = v.z;
    as[(colA + 3) * BM + rowA] = v.w;
    __syncthreads();
    for (int k = 0; k < BK; k++) {
      for (int i = 0; i < TM; i++)
        left[i] = as[k * BM + threadRow * TM + i];
      for (int j = 0; j < TN; j++)
        right[j] = bs[k * BN + threadCol * TN + j];
      for (int i = 0; i < TM; i++)
        for (int j = 0; j < TN; j++)
          sums[i][j] += left[i] * right[j];
    }
    __syncthreads();
  }
  for (int i = 0; i < TM; i++)
    for (int j = 0; j < TN; j++)
      c[(threadRow * TM + i) * n + threadCol * TN + j] = sums[i][j];
}

static void run(int overrun) {
  int n = scaledSide(2048);
  // The injected thread reads a row further in global memory too.
  Input<float> a((n + 1) * n, 1, 8), b((n + 1) * n, 2, 8);
  Buffer<float> c(n * n);
  measure([&] {
    matmul<<<dim3(n / BN, n / BM), 256 + overrun>>>(a.data, b.data, c.data, n);
  });
  expectProduct(c, a, b, n);
}
