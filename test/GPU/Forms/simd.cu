// On a card, the wrapper's SIMD intrinsics give their documented results.
// BUILD: %build/bin/smemguard-nvcc -cudart=shared %s -o %t
// RUN: %t | FileCheck %s
// CHECK: right

#include "../../Nvcc/Inputs/simd.h"
#include "../Bounds/Inputs/program.h"

__global__ void kernel(bool *right) {
  unsigned n = blockIdx.x * 256 + threadIdx.x;
  right[n] = isRight(n);
}

int main() {
  bool *right = managed<bool>(1 << 16);
  kernel<<<256, 256>>>(right);
  return verdict(1 << 16, [&](int n) { return right[n]; });
}
