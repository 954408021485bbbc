// A tensor copy is held to its map's box and swizzle, wherever the map is kept; a rank to the cluster's size.
// REQUIRES: clusters
// BUILD: %clang %toolkit -O2 %bounds %s -o %t %cudart
// RUN: bash %S/Inputs/faults.sh %t %s value:1 constant:1 global:1 strided:2 im2col:1 swizzled:128 run:1 backwards:1 rank:1
// RUN: %t changed 0 2>&1 | FileCheck %s --check-prefix=UNSEEN
// RIGHT: right

// value:    out-of-bounds: 1152-byte write (cp.async.bulk.tensor) across the end of 'pool'
// constant: out-of-bounds: 1152-byte write
// global:   out-of-bounds: 1152-byte write
// strided:  out-of-bounds: 1152-byte write
// im2col:   out-of-bounds: 1152-byte write
// swizzled: misaligned: 1024-byte write
// swizzled: 128 past a multiple of 1024
// run:      out-of-bounds: 1152-byte read (cp.async.bulk.tensor) across the end of 'boxes'
// run:      bytes 2048..3199 of 3072
// backwards: out-of-bounds: 1024-byte read (cp.async.bulk.tensor) before the start of 'boxes'
// rank:     out-of-bounds: 4-byte read of 'cell' in block rank 1, which does not exist
// rank:     the cluster has 1 block
// rank:     launched at
// UNSEEN-DAG: the tensor copy at line {{[0-9]+}} is unchecked
// UNSEEN-DAG: right

#include "Inputs/program.h"
#include <cstring>
#include <cuda.h>

constexpr int Columns = 32, Rows = 8, N = Rows * Columns;

template <bool Im2col = false>
__device__ __forceinline__ void load(const CUtensorMap *map, int *out, int at = 0) {
  extern __shared__ __align__(1024) char pool[];
  __shared__ unsigned long long arrived;
  unsigned bar = __cvta_generic_to_shared(&arrived), to = __cvta_generic_to_shared(pool + at);
  if (!threadIdx.x) {
    asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async; mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(bar), "n"(4 * N) : "memory");
    if (Im2col)
      asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes [%0], [%1, {%3, %3, %3}], [%2], {%4};" ::"r"(to), "l"(map), "r"(bar), "r"(0), "h"(short(0)) : "memory");
    else
      asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%3, %3}], [%2];" ::"r"(to), "l"(map), "r"(bar), "r"(0) : "memory");
  }
  __syncthreads();
  asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra again; }" ::"r"(bar) : "memory");
  out[threadIdx.x] += ((int *)(pool + at))[threadIdx.x];
}

__constant__ CUtensorMap kept;
template <bool Im2col>
__global__ void byValue(const __grid_constant__ CUtensorMap map, int *out, int at) { load<Im2col>(&map, out, at); }
__global__ void inConstant(int *out) { load(&kept, out); }
__global__ void inGlobal(const CUtensorMap *map, int *out) { load(map, out); }

// Three copies that share a test. They store the ones that the tensor has anyway.
template <int Step>
__global__ void inRun(const __grid_constant__ CUtensorMap map, int *out, int first) {
  __shared__ __align__(1024) int boxes[3 * N];
  for (int i = threadIdx.x; i < 3 * N; i += N)
    boxes[i] = 1;
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  if (!threadIdx.x) {
#pragma unroll
    for (int i = 0; i < 3; ++i)
      asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%2, %2}], [%1];" ::"l"(&map), "r"(unsigned(__cvta_generic_to_shared(boxes + first * N + Step * i * N))), "r"(0) : "memory");
    asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
  }
  out[threadIdx.x] += boxes[threadIdx.x];
}

__global__ void fromRank(int *out, int rank) {
  __shared__ int cell;
  cell = 1;
  __syncthreads();
  out[threadIdx.x] += *(int *)__nvvm_mapa(&cell, rank);
}

int *data;
template <class Call>
Call *find(const char *name) {
  void *entry;
  cudaGetDriverEntryPointByVersion(name, &entry, 12000, cudaEnableDefault);
  return (Call *)entry;
}
#define DRIVER(name) find<decltype(name)>(#name)

CUtensorMap tiled(unsigned rows, unsigned step = 1, CUtensorMapSwizzle swizzle = {}) {
  CUtensorMap map;
  cuuint64_t extents[] = {Columns, 4 * Rows}, pitch = 4 * Columns;
  cuuint32_t box[] = {Columns, rows}, steps[] = {1, step};
  if (DRIVER(cuTensorMapEncodeTiled)(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, data, extents, &pitch, box, steps, {}, swizzle, {}, {}))
    exit(2);
  return map;
}

CUtensorMap im2col(unsigned pixels) {
  CUtensorMap map;
  cuuint64_t extents[] = {Columns, 4 * Rows, 1}, pitches[] = {4 * Columns, 16 * N};
  cuuint32_t steps[] = {1, 1, 1};
  int corner = 0;
  if (DRIVER(cuTensorMapEncodeIm2col)(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 3, data, extents, pitches, &corner, &corner, Columns, pixels, steps, {}, {}, {}, {}))
    exit(2);
  return map;
}

int main(int, char **argv) {
  int *out = managed<int>(N), more = atoi(argv[2]), runs = 0;
  data = managed<int>(4 * N);
  for (int i = 0; i < 4 * N; ++i)
    data[i] = 1;
  CUtensorMap *copies = managed<CUtensorMap>(1), map = tiled(Rows + more % 128);
  auto Runs = [&](const char *name) { return (!strcmp(argv[1], name) || !strcmp(argv[1], "all")) && ++runs; };
  *copies = map;
  cudaMemcpyToSymbol(kept, &map, sizeof map);
  if (Runs("value"))
    byValue<false><<<1, N, 4 * N>>>(map, out, 0);
  if (Runs("constant"))
    inConstant<<<1, N, 4 * N>>>(out);
  if (Runs("global"))
    inGlobal<<<1, N, 4 * N>>>(copies, out);
  if (Runs("strided"))
    byValue<false><<<1, N, 4 * N>>>(tiled(2 * Rows + more, 2), out, 0);
  if (Runs("im2col"))
    byValue<true><<<1, N, 4 * N>>>(im2col(Rows + more), out, 0);
  if (Runs("swizzled"))
    byValue<false><<<1, N, 8 * N>>>(tiled(Rows, 1, CU_TENSOR_MAP_SWIZZLE_128B), out, more);
  if (Runs("run"))
    inRun<1><<<1, N>>>(map, out, 0);
  if (Runs("backwards"))
    inRun<-1><<<1, N>>>(tiled(Rows), out, 2 - more);
  if (Runs("rank"))
    fromRank<<<1, N>>>(out, more);
  // Any change to a map's shape makes it one that the host never saw.
  if (!strcmp(argv[1], "changed") && ++runs) {
    map.opaque[15] ^= 1;
    byValue<false><<<1, N, 4 * N>>>(map, out, 0);
  }
  return verdict(N, [&](int i) { return out[i] == runs; });
}
