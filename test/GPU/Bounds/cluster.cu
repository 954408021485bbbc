// Another block's array, reached by map_shared_rank, keeps its bounds: exact is right and silent, one past is reported.
// REQUIRES: clusters
// BUILD: for level in %levels; do \
// BUILD:   %clang %toolkit -O$level %bounds -Rpass=smemguard -Rpass-missed=smemguard %s -o %t.$level %cudart 2>&1 | \
// BUILD:     FileCheck %s --check-prefix=COVERED --implicit-check-not='is unchecked' || exit 1; done
// RUN: for level in %levels; do \
// RUN:   %t.$level 0 0 2>&1 | FileCheck %s --check-prefix=RIGHT --implicit-check-not=smemguard && \
// RUN:   not %t.$level 1 0 2>&1 | FileCheck %s --check-prefix=STATIC && \
// RUN:   not %t.$level 0 1 2>&1 | FileCheck %s --check-prefix=DYNAMIC || exit 1; done
// RIGHT: right

#include "Inputs/program.h"
// Clang does not define the macro by which cooperative groups knows of clusters.
#define _CG_CLUSTER_INTRINSICS_AVAILABLE
#include <cooperative_groups.h>

constexpr int Blocks = 4, Threads = 64;

__global__ void exchange(int *out, int pastRing, int pastBins) {
  __shared__ int ring[Threads];
  extern __shared__ int bins[];
  auto cluster = cooperative_groups::this_cluster();
  int t = threadIdx.x, rank = cluster.block_rank();
  ring[t] = rank * Threads + t;
  bins[t] = 0;
  cluster.sync();
  // COVERED:     cluster.cu:[[#@LINE+3]]:{{.*}} load of 'ring'{{.*}} is checked
  // STATIC:      out-of-bounds: 4-byte read past the end of 'ring'
  // STATIC-NEXT: cluster.cu:[[#@LINE+1]]:
  int next = cluster.map_shared_rank(ring, (rank + 1) % Blocks)[t + pastRing];
  // DYNAMIC: out-of-bounds: {{.*}} past the end of 'bins'
  // DYNAMIC: bytes 256..259 of 256
  for (int other = 0; other < Blocks; other++)
    atomicAdd(cluster.map_shared_rank(bins, other) + t + pastBins, t);
  cluster.sync();
  out[rank * Threads + t] = next + 1000 * bins[t];
}

int main(int, char **argv) {
  int *out = managed<int>(Blocks * Threads);
  cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {Blocks, 1, 1};
  cudaLaunchConfig_t config = {Blocks, Threads, Threads * sizeof(int), nullptr, &cluster, 1};
  cudaLaunchKernelEx(&config, exchange, out, atoi(argv[1]), atoi(argv[2]));
  return verdict(Blocks * Threads, [&](int i) { return out[i] == (i + Threads) % (Blocks * Threads) + 1000 * Blocks * (i % Threads); });
}
