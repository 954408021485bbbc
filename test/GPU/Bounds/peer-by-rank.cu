// An address that is moved to a peer by arithmetic on its rank is checked against the same variable there.
// REQUIRES: clusters
// BUILD: for level in %levels; do %clang %toolkit -O$level -Werror %bounds %s -o %t.$level %cudart || exit 1; done
// RUN: for level in %levels; do \
// RUN:   %t.$level 0 2>&1 | FileCheck %s --check-prefix=RIGHT --implicit-check-not=smemguard && \
// RUN:   not %t.$level 1 2>&1 | FileCheck %s || exit 1; done
// RIGHT: right
// CHECK: out-of-bounds: 4-byte update (atomic) past the end of 'count'
// CHECK: bytes 4..7 of 4

#include "Inputs/program.h"

__device__ __forceinline__ void add(unsigned address) { asm volatile("red.shared::cluster.add.u32 [%0], 1;" ::"r"(address) : "memory"); }
__device__ __forceinline__ void meet() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

__global__ void kernel(int *out, unsigned bit, int step) {
  __shared__ int count;
  unsigned own = __cvta_generic_to_shared(&count);
  count = 0;
  meet();
  add(own ^ 0x1000000);
  add((own ^ bit) + 4 * step);
  add(own + (1 - 2 * blockIdx.x) * bit);
  add((own & 0xfeffffff) | (blockIdx.x ^ 1) << 24);
  meet();
  out[blockIdx.x] = count;
}

int main(int, char **argv) {
  int *out = managed<int>(2);
  cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {2, 1, 1};
  cudaLaunchConfig_t config = {2, 1, 0, nullptr, &cluster, 1};
  cudaLaunchKernelEx(&config, kernel, out, 1u << 24, atoi(argv[1]));
  return verdict(2, [&](int i) { return out[i] == 4; });
}
