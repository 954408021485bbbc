// CUTLASS's three-stage Sm80 matrix product, with cp.async and ldmatrix. The
// injected bug is one element too few.
#include "workload.h"
#include <cutlass/gemm/device/gemm.h>

using cutlass::half_t;
using cutlass::gemm::GemmShape;
using cutlass::layout::RowMajor;
using Tile = GemmShape<128, 128, 32>;
using Gemm = cutlass::gemm::device::Gemm<
    half_t, RowMajor, half_t, RowMajor, float, RowMajor, float,
    cutlass::arch::OpClassTensorOp, cutlass::arch::Sm80, Tile,
    GemmShape<64, 64, 32>, GemmShape<16, 8, 16>>::GemmKernel;

static void run(int overrun) {
  int n = scaledSide(4096), tiles = n / Tile::kM;
  Input<half_t> a(n * n, 1, 8), b(n * n, 2, 8);
  Buffer<float> c(n * n);
  Gemm::Params params({n, n, n}, {tiles, tiles, 1}, {a.data, n}, {b.data, n},
                      {c.data, n}, {c.data, n}, {1, 0});
  size_t bytes = sizeof(Gemm::SharedStorage) - overrun * sizeof(half_t);
  measure([&] {
    cutlass::Kernel<Gemm>
        <<<dim3(tiles, tiles), Gemm::kThreadCount, bytes>>>(params);
  });
  expectProduct(c, a, b, n);
}
