// A report gives the element, what was hit, the inlining chain, and the launch.
// BUILD: %clang %toolkit -O2 %bounds %s -o %t %cudart
// RUN: %t none 2>&1 | count 0
// RUN: not %t neighbour 2>&1 | FileCheck %s --check-prefix=NEIGHBOUR
// RUN: not %t header 2>&1 | FileCheck %s --check-prefix=HEADER
// RUN: not %t helper 2>&1 | FileCheck %s --check-prefix=HELPER
// RUN: not %t carve 2>&1 | FileCheck %s --check-prefix=CARVE
// RUN: not %t elements 2>&1 | FileCheck %s --check-prefix=ELEMENTS
// RUN: not %t no-bytes 2>&1 | FileCheck %s --check-prefix=NO-BYTES
// RUN: not %t blocks 2>&1 | FileCheck %s --check-prefix=BLOCKS

#include <cstring>

__device__ int Sink;
extern __shared__ int Pool[];

__global__ void neighbour(int Row) {
  __shared__ int Tile[4][8];
  __shared__ int Sums[32];
  Sums[threadIdx.x] = threadIdx.x;
  // NEIGHBOUR:      smemguard: out-of-bounds: 4-byte write past the end of 'Tile' (static shared memory)
  // NEIGHBOUR-NEXT: at {{.*}}text.cu:[[#@LINE+7]]:{{[0-9]+}} in neighbour(int), thread (0,0,0) of block (0,0,0)
  // NEIGHBOUR-NEXT: bytes 136..139 of 128
  // NEIGHBOUR-NEXT: element [4][2], valid [0..3][0..7]
  // NEIGHBOUR-NEXT: 'Tile' is int[4][8], declared at {{.*}}text.cu:[[#@LINE-7]]
  // NEIGHBOUR-NEXT: would have hit 'Sums[2]', at byte 136 of this map:
  // NEIGHBOUR-NEXT:   0..127 Tile int[4][8]
  // NEIGHBOUR-NEXT: 128..255 Sums int[32] <- hit
  Tile[Row][2 + threadIdx.x % 4] = 1;
  __syncthreads();
  Sink = Tile[threadIdx.x % 4][Row] + Sums[31 - threadIdx.x];
}

__global__ void header(int Bin) {
  __shared__ int Bins[16];
  // HEADER:      4-byte update {{.*}}past the end of 'Bins'
  // HEADER-NEXT: at {{.*}}.h:{{[0-9:]+}} in
  // HEADER:      inlined at {{.*}}text.cu:[[#@LINE+1]]:{{[0-9]+}} in header(int)
  Sink = atomicAdd(&Bins[Bin], 1);
}

__device__ __noinline__ void put(int At) {
  // HELPER:      at {{.*}}text.cu:[[#@LINE+2]]:{{[0-9]+}} in put(int)
  // HELPER-NEXT: called from kernel void caller<2>(int)
  Pool[At] = 1;
}
template <int Tag>
__global__ void caller(int At) { put(At); }

__global__ void fill(int From) {
  Pool[From + blockIdx.x * blockDim.x + threadIdx.x] = 1;
}

int main(int, char **Argv) {
  auto Is = [&](const char *Name) { return !strcmp(Argv[1], Name); };
  // NEIGHBOUR-NEXT: launched at {{.*}}text.cu:[[#@LINE+2]] as <<<1, 32, 0>>>
  // NEIGHBOUR-NOT: {{.}}
  neighbour<<<1, 32>>>(Is("neighbour") ? 4 : 3);
  header<<<1, 1>>>(Is("header") ? 16 : 15);
  caller<1><<<1, 32, 8>>>(1);
  // HELPER: launched at {{.*}}text.cu:[[#@LINE+1]] as <<<1, 64, 8>>>
  caller<2><<<1, 64, 8>>>(Is("helper") ? 2 : 1);
  // CARVE:      launched at {{.*}}text.cu:[[#@LINE+2]] as <<<1, 256, 1024>>>
  // CARVE-NEXT: hint: this launch needs at least 2048 dynamic bytes
  fill<<<1, 256, 1024>>>(Is("carve") ? 256 : 0);
  // ELEMENTS: hint: 128 looks like a count of elements, but the third launch argument is in bytes: 128 * 4 = 512
  fill<<<1, 128, Is("elements") ? 128 : 512>>>(0);
  // NO-BYTES: hint: the launch gives no bytes at all
  fill<<<1, 64, Is("no-bytes") ? 0 : 256>>>(0);
  // BLOCKS: thread (0,0,0) of block (1,0,0)
  // BLOCKS: hint: block 0 did not fault here and later blocks did
  fill<<<Is("blocks") ? 8 : 1, 32, 128>>>(0);
  cudaDeviceSynchronize();
}
