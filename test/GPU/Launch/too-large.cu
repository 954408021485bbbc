// A need past the device's maximum fails, once, with both numbers.
// BUILD: %clang %toolkit -O2 %s -o %t %cudart
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=smemguard
// CHECK: the device has [[#MOST:]]
// CHECK: smemguard: launch-limit: void both<0>(unsigned int*) needs [[#MOST+1]] bytes of shared memory, 60000 of them for sized extern arrays, and this device gives a block at most [[#MOST]]
// CHECK: passed

#include "Inputs/kernels.h"

int main() {
  Result R;
  int Most;
  CUDA(cudaDeviceGetAttribute(&Most, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
  fprintf(stderr, "the device has %d\n", Most);
  both<0><<<1, Threads, Most - TableBytes>>>(R.Out);
  REQUIRE(R.take() == Most);
  for (int Try = 0; Try != 2; ++Try) {
    both<0><<<1, Threads, Most - TableBytes + 1>>>(R.Out);
    REQUIRE(cudaGetLastError() != cudaSuccess);
  }
  puts("passed");
}
