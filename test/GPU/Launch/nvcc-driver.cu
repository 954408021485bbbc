// Through smemguard-nvcc, a kernel with __cluster_dims__ runs in clusters, and relocatable code is checked and reports.
// REQUIRES: clusters
// BUILD: %build/bin/smemguard-nvcc -arch=sm_90 -rdc=true -cudart=shared %s -o %t
// RUN: %t 0 2>&1 | FileCheck %s --check-prefix=RIGHT --implicit-check-not=smemguard
// RUN: not %t 1 2>&1 | FileCheck %s
// RIGHT: right
// CHECK: out-of-bounds: 4-byte read past the end of 'rank'
// CHECK: launched at {{.*}}nvcc-driver.cu

#include "../Bounds/Inputs/program.h"
#include <cooperative_groups.h>

__global__ void __cluster_dims__(2, 1, 1) kernel(int *out, int step) {
  __shared__ int rank;
  auto cluster = cooperative_groups::this_cluster();
  rank = cluster.block_rank();
  cluster.sync();
  out[blockIdx.x] = cluster.map_shared_rank(&rank, rank ^ 1)[step];
  cluster.sync();
}

int main(int, char **argv) {
  int *out = managed<int>(2);
  kernel<<<2, 1>>>(out, atoi(argv[1]));
  return verdict(2, [&](int i) { return out[i] == (i ^ 1); });
}
