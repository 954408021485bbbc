// Each form of access is silent where it just fits its array, and reported one step further on.
// REQUIRES: clusters
// BUILD: for level in %levels; do %clang %toolkit -O$level %bounds %s -o %t.$level %cudart || exit 1; done
// BUILD: %stock %toolkit -O2 %s -o %t.stock %cudart
// RUN: %t.stock -1 | FileCheck %s --check-prefix=FITS
// RUN: for level in %levels; do \
// RUN:   %t.$level -1 2>&1 | FileCheck %s --check-prefix=FITS --implicit-check-not=smemguard || exit 1; \
// RUN:   for form in 0 1 2 3 4 5 6 7 8 9 10 11; do \
// RUN:     where=footprints.cu:$(grep -n "// Form $form\.$" %s | cut -d: -f1):; \
// RUN:     if [ $level = 0 -a $form -lt 2 ]; then where='touch('; fi; \
// RUN:     not %t.$level $form 2>&1 | FileCheck %s -DWHERE=$where || exit 1; done; done
// At -O0 the wmma functions are not inlined, and the report gives their kernel.
// FITS: no error
// CHECK: smemguard: out-of-bounds: {{.*}}'tile'
// CHECK: [[WHERE]]

#include <cstdio>
#include <cstdlib>
#include <cuda_fp16.h>
#include <mma.h>

using namespace nvcuda;
constexpr int Bytes = 2048;

__global__ void touch(int form, int stride, float *out) {
  __shared__ __align__(128) char tile[Bytes];
  __shared__ __align__(8) unsigned long long done;
  unsigned lane = threadIdx.x, end = __cvta_generic_to_shared(tile) + Bytes;
  unsigned barrier = __cvta_generic_to_shared(&done), x, y;
  // Where `bytes` just fit, or for the chosen form `step` further on.
  auto at = [&](int which, int bytes, int step) { return end - bytes + (form == which ? step : 0); };

  wmma::fragment<wmma::matrix_a, 32, 8, 16, half, wmma::col_major> a;
  wmma::load_matrix_sync(a, (half *)(tile + Bytes) - (15 * 48 + 32), stride + (form == 0) * 16); // Form 0.
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, float(a.x[0]));
  wmma::store_matrix_sync((float *)(tile + Bytes) - (15 * 24 + 16) + (form == 1) * 8, sum, 24, wmma::mem_row_major); // Form 1.

  // The addresses of lanes 16 to 31 are out of bounds, and are not used.
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];" : "=r"(x), "=r"(y) : "r"(at(2, 256, 16) + 16 * lane));                              // Form 2.
  asm volatile("stmatrix.sync.aligned.m8n8.x1.shared.b16 [%0], {%1};" ::"r"(at(3, 128, 16) + 16 * lane), "r"(x + y));                                         // Form 3.
  asm volatile("{ .reg .pred p; setp.lt.u32 p, %0, 4; @p cp.async.cg.shared.global [%1], [%2], 16; }" ::"r"(lane), "r"(at(4, 64, 16) + 16 * lane), "l"(out)); // Form 4.
  asm volatile("cp.async.wait_all;");
  asm volatile("{ .reg .u32 t; add.u32 t, %0, %1; st.shared.v2.u32 [t], {%2, %2}; }" ::"r"(at(5, 256, 8)), "r"(8 * lane), "r"(x)); // Form 5.
  asm volatile("red.add.u32 [%0+4], 1;" ::"l"(tile + Bytes - 8 + (form == 6) * 4));                                                // Form 6.
  __syncthreads();

  if (lane == 0) {
    asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(at(7, 8, 8))); // Form 7.
    asm volatile("mbarrier.inval.shared.b64 [%0];" ::"r"(end - 8));
    asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(barrier));
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 64;" ::"r"(barrier));
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(end - 64), "l"(out), "r"(64 + (form == 8) * 16), "r"(barrier)); // Form 8.
    asm volatile("{ .reg .pred p; AGAIN: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra AGAIN; }" ::"r"(barrier));
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 32;" ::"l"(out + 64), "r"(at(9, 32, 16))); // Form 9.
    asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;");
  }

  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;");
  asm volatile("{ .reg .u32 far; mapa.shared::cluster.u32 far, %1, %2; ld.shared::cluster.u32 %0, [far]; }" : "=r"(x) : "r"(at(10, 4, 4)), "r"(blockIdx.x ^ 1)); // Form 10.
  out[lane] = x + ((int *)__cluster_map_shared_rank(tile, blockIdx.x ^ 1))[Bytes / 4 - 1 + (form == 11)];                                                        // Form 11.
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;");
}

int main(int, char **argv) {
  float *out;
  cudaMalloc(&out, 1024);
  cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {2, 1, 1};
  cudaLaunchConfig_t config = {2, 32, 0, nullptr, &cluster, 1};
  if (cudaLaunchKernelEx(&config, touch, atoi(argv[1]), 48, out))
    return 1;
  puts(cudaGetErrorString(cudaDeviceSynchronize()));
}
