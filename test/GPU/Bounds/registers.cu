// A kernel that needs nearly all the registers that 1024 threads can have still launches checked, and is still checked.
// BUILD: %stock %toolkit -O2 %device -Xcuda-ptxas -v -c %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=STOCK
// BUILD: %clang %toolkit -O2 %bounds %s -o %t %cudart
// BUILD: %clang %toolkit -O2 %bounds -mllvm -smemguard-recover %s -o %t.recover %cudart
// RUN: for program in %t %t.recover; do \
// RUN:   $program 0 2>&1 | FileCheck %s --check-prefix=RIGHT --implicit-check-not=smemguard && \
// RUN:   not $program 1 2>&1 | FileCheck %s || exit 1; done
// STOCK: Used {{5[6-9]|6[0-4]}} registers
// RIGHT: right
// CHECK: smemguard: out-of-bounds: 4-byte read past the end of 'next'

#include "../../Inputs/chase.h"
#include "Inputs/program.h"

constexpr int Threads = 1024, Chains = 56, Rounds = 5;

__host__ __device__ int successor(int at) { return (at * 5 + 1) % Threads; }

__global__ void kernel(int *chains, int rounds, int step) {
  next[threadIdx.x] = successor(threadIdx.x) + step;
  __syncthreads();
  chase<Chains>(chains, rounds);
}

int main(int, char **argv) {
  int *chains = managed<int>(Chains * Threads);
  for (int i = 0; i < Chains * Threads; i++)
    chains[i] = i / 7 % Threads;
  kernel<<<1, Threads>>>(chains, Rounds, atoi(argv[1]));
  return verdict(Chains * Threads, [&](int i) {
    int at = i / 7 % Threads;
    for (int round = 0; round < Rounds; round++)
      at = successor(at);
    return chains[i] == at;
  });
}
