// A local array may list sized externs, as under nvcc.
// RUN: %clang %bare %device -Werror -O0 -S %s -o - | FileCheck %s --implicit-check-not=__const
// CHECK: __smemguard_need_swap[8] = {128};

extern __shared__ int front[16], back[16];

extern "C" __global__ void swap(int *out) {
  int *buffers[] = {front, back};
  *out = buffers[*out & 1][3];
}
