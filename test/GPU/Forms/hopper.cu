// Tensor copies, wgmma and remote asynchronous stores are right and silent in range, and reported past it.
// REQUIRES: wgmma
// BUILD: for level in %levels; do \
// BUILD:   %clang %toolkit --no-cuda-gpu-arch=all --cuda-gpu-arch=sm_90a -O$level %bounds %s -o %t.$level %cudart -ldl || exit 1; done
// RUN: for level in %levels; do \
// RUN:   %t.$level -1 2>&1 | FileCheck %s --check-prefix=RIGHT || exit 1; \
// RUN:   for form in 0 1 2 3 4 5; do not %t.$level $form 2>&1 | FileCheck %s --check-prefix=FORM$form || exit 1; done; done
// The maps come through dlsym, so their boxes are not known.
// RIGHT-DAG: smemguard: summary: 0 faults
// RIGHT-DAG: the tensor copy at line {{[0-9]+}} is unchecked
// RIGHT-DAG: right

#include "../../Inputs/wgmma.h"
#include "../Bounds/Inputs/program.h"
#include <cuda.h>
#include <dlfcn.h>

constexpr int Threads = 128, Side = 64, Bytes = Side * Side * 2, One = 0x3c00;

__device__ __forceinline__ void expect(unsigned barrier, unsigned bytes) {
  asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async; mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
}

__device__ __forceinline__ void await(unsigned barrier) {
  asm volatile("{ .reg .pred p; AGAIN: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra AGAIN; }" ::"r"(barrier) : "memory");
}

__device__ __forceinline__ void meet() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

__device__ __forceinline__ unsigned long long describe(unsigned address) { return (address & 0x3ffff) >> 4 | 8ull << 16 | 16ull << 32; }

// Loads a tile of ones, multiplies it by itself, and stores it.
__global__ void tensors(const CUtensorMap *maps, float *out, int form) {
  __shared__ __align__(128) char tile[Bytes];
  __shared__ __align__(8) unsigned long long done;
  unsigned start = __cvta_generic_to_shared(tile), barrier = __cvta_generic_to_shared(&done);
  if (threadIdx.x == 0) {
    expect(barrier, Bytes);
    // FORM0:      out-of-bounds: {{.*}}(cp.async.bulk.tensor) past the end of 'tile'
    // FORM1:      misaligned: {{.*}}(cp.async.bulk.tensor) in 'tile'
    // FORM1-NEXT: hopper.cu:[[#@LINE+1]]:
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {0, 0}], [%2];" ::"r"(start + (form == 0) * Bytes + (form == 1) * 16), "l"(maps), "r"(barrier) : "memory");
  }
  __syncthreads();
  await(barrier);
  float sums[64] = {};
  // FORM2: out-of-bounds: {{.*}}(wgmma) past the end of 'tile'
  multiply64x128(sums, describe(start), describe(start + (form == 2) * Bytes));
  out[threadIdx.x] = sums[0] + sums[63];
  // FORM3:      out-of-bounds: {{.*}} read (cp.async.bulk.tensor) before the start of 'tile'
  // FORM3-NEXT: hopper.cu:[[#@LINE+2]]:
  if (threadIdx.x == 0)
    asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {0, 0}], [%1]; cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::"l"(maps + 1), "r"(start - (form == 3) * 128) : "memory");
}

// Each block of a pair stores to one of the other's words, and adds to the second.
__global__ void remote(int *out, int form) {
  __shared__ int words[2];
  __shared__ __align__(8) unsigned long long done;
  unsigned barrier = __cvta_generic_to_shared(&done), far, farBarrier;
  words[1] = 10;
  expect(barrier, 8);
  meet();
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(far) : "r"(unsigned(__cvta_generic_to_shared(words))), "r"(blockIdx.x ^ 1));
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(farBarrier) : "r"(barrier), "r"(blockIdx.x ^ 1));
  // FORM4:      out-of-bounds: 4-byte write (st.async) before the start of 'words'
  // FORM4-NEXT: hopper.cu:[[#@LINE+1]]:
  asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u32 [%0], 100, [%1];" ::"r"(far - (form == 4) * 4), "r"(farBarrier) : "memory");
  // FORM5:      out-of-bounds: 4-byte update (red.async) past the end of 'words'
  // FORM5-NEXT: hopper.cu:[[#@LINE+1]]:
  asm volatile("red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [%0+4], 1, [%1];" ::"r"(far + (form == 5) * 4), "r"(farBarrier) : "memory");
  await(barrier);
  out[blockIdx.x] = words[0] + words[1];
  meet();
}

int main(int, char **argv) {
  auto *halves = managed<short>(2 * Side * Side);
  for (int i = 0; i < Side * Side; i++)
    halves[i] = One;
  auto *maps = managed<CUtensorMap>(2);
  auto encode = (decltype(&cuTensorMapEncodeTiled))dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuTensorMapEncodeTiled");
  cuuint64_t sides[] = {Side, Side}, pitch = Side * 2;
  cuuint32_t box[] = {Side, Side}, steps[] = {1, 1};
  for (int i : {0, 1})
    if (encode(maps + i, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, halves + i * Side * Side, sides, &pitch, box, steps, {}, {}, {}, {}))
      return 2;
  float *sums = managed<float>(Threads);
  int *words = managed<int>(2), form = atoi(argv[1]);
  tensors<<<1, Threads>>>(maps, sums, form);
  cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {2, 1, 1};
  cudaLaunchConfig_t config = {2, 1, 0, nullptr, &cluster, 1};
  cudaLaunchKernelEx(&config, remote, words, form);
  return verdict(Side * Side, [&](int i) { return halves[Side * Side + i] == One && sums[i % Threads] == 32 && words[i % 2] == 111; });
}
