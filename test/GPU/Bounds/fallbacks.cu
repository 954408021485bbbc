// Under -smemguard-fallbacks, a correct launch that fails the entry test is named once, and one that passes is not.
// BUILD: %clang %toolkit -O2 -mllvm -smemguard-fallbacks %s -o %t %cudart
// RUN: %t 64 2>&1 | FileCheck %s --check-prefix=RIGHT --implicit-check-not=smemguard
// RUN: %t 128 2>&1 | FileCheck %s --check-prefixes=CHECK,RIGHT --implicit-check-not=smemguard
// CHECK:      smemguard: note: {{.*}}fallbacks.cu:[[#@LINE+7]]: sum(int*, int const*) runs its slower, fully checked body
// CHECK-NEXT:   its entry test is {{.*}}blockDim.x <= 64
// CHECK-NEXT:   the block is (128,1,1), with 0 dynamic bytes
// RIGHT:      right

#include "Inputs/program.h"

__global__ void sum(int *out, const int *threads) {
  __shared__ volatile int own[64];
  if (threadIdx.x >= *threads)
    return;
  for (int i = 0; i < *threads; ++i)
    own[threadIdx.x] = i;
  out[threadIdx.x] = own[threadIdx.x];
}

int main(int, char **argv) {
  int *out = managed<int>(64), *threads = managed<int>(1);
  *threads = 64;
  for (int launch = 0; launch != 2; ++launch)
    sum<<<4, atoi(argv[1])>>>(out, threads);
  return verdict(64, [&](int i) { return out[i] == 63; });
}
