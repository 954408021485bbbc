// Under -fgpu-rdc, 1024 threads still launch when the checks are in another unit or behind a pointer, and are still checked.
// REQUIRES: device-link
// BUILD: %stock %toolkit -O2 -fgpu-rdc -DCALLEES -c %s -o %t.callees.o
// BUILD: %stock %toolkit -O2 -fgpu-rdc -c %s -o %t.main.o
// BUILD: %clang %toolkit -O2 %bounds -fgpu-rdc -DCALLEES -c %s -o %t.callees.checked.o
// BUILD: %clang %toolkit -O2 %bounds -fgpu-rdc -c %s -o %t.main.checked.o
// BUILD: %stock %toolkit -fgpu-rdc --offload-link %t.callees.o %t.main.o -o %t.stock %cudart
// BUILD: %stock %toolkit -fgpu-rdc --offload-link %t.callees.checked.o %t.main.o -o %t.mixed %cudart
// BUILD: %stock %toolkit -fgpu-rdc --offload-link %t.callees.checked.o %t.main.checked.o -o %t %cudart
// BUILD: %stock %toolkit -O2 -fgpu-rdc -Xcuda-ptxas --maxrregcount=24 -c %s -o %t.main.few.o
// BUILD: %clang %toolkit -O2 %bounds -fgpu-rdc -Xcuda-ptxas --maxrregcount=24 -DCALLEES -c %s -o %t.callees.few.o
// BUILD: %stock %toolkit -fgpu-rdc --offload-link %t.callees.few.o %t.main.few.o -o %t.few %cudart
// RUN: for program in %t.stock %t.mixed %t.few %t; do $program 0 2>&1 | FileCheck %s --check-prefix=RIGHT --implicit-check-not=smemguard || exit 1; done
// RUN: for program in %t.mixed %t; do not $program 1 2>&1 | FileCheck %s || exit 1; done
// RIGHT: right
// CHECK: smemguard: out-of-bounds: 4-byte read {{.*}}of 'next'

constexpr int Threads = 1024, Chains = 12, Rounds = 5;

__host__ __device__ inline int successor(int at) { return (at * 5 + 1) % Threads; }
__device__ void prepare(int step), follow(int *chains, int rounds);
extern __device__ void (*pointer)(int *, int);

#ifdef CALLEES
#include "../../Inputs/chase.h"

__device__ void prepare(int step) { next[threadIdx.x] = successor(threadIdx.x) + step; }
__device__ void follow(int *chains, int rounds) { chase<Chains>(chains, rounds); }
__device__ void (*pointer)(int *, int) = follow;
#else
#include "Inputs/program.h"

__global__ void kernel(int *chains, int step) {
  __shared__ int rounds[2];
  rounds[threadIdx.x % 2] = Rounds;
  prepare(step);
  __syncthreads();
  follow(chains, rounds[chains[threadIdx.x] < 0]);
  pointer(chains, rounds[chains[threadIdx.x] / Threads]);
}

int main(int, char **argv) {
  int *chains = managed<int>(Chains * Threads);
  for (int i = 0; i < Chains * Threads; i++)
    chains[i] = i / 7 % Threads;
  kernel<<<1, Threads>>>(chains, atoi(argv[1]));
  return verdict(Chains * Threads, [&](int i) {
    int at = i / 7 % Threads;
    for (int round = 0; round < 2 * Rounds; round++)
      at = successor(at);
    return chains[i] == at;
  });
}
#endif
