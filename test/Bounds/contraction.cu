// A check between a product and its sum does not keep them from being fused.
// DEFINE: %{ptx} = %clang %bare %device -O2 -w -S -o - %s
// RUN: %{ptx} | FileCheck %s
// RUN: %{ptx} %bounds | FileCheck %s
// RUN: %{ptx} -mllvm -smemguard-races | FileCheck %s --check-prefix=COPY
// RUN: %{ptx} %bounds -Xclang -ffp-contract=off | not grep -F fma.rn.f32
// RUN: %{ptx} %bounds -emit-llvm | not grep -F smemguard.contracts

#define t __nvvm_read_ptx_sreg_tid_x()
#define KERNEL(Name) extern "C" __global__ void Name(float *io, const int *at, float a, float b)

// The product has a second use, so it stays ahead of the check.
// CHECK-LABEL: .entry twice(
// CHECK: fma.rn.f32
// COPY-LABEL: .func {{.*}}twice_$_smemguard({{$}}
// COPY-NOT: {{add|sub}}.f32
// COPY: fma.rn.f32
KERNEL(twice) {
  __shared__ float tile[64];
  float product = a * b;
  tile[t % 64] = product;
  io[t] = tile[at[t]] - product;
}

// These two are in different blocks to start with, and stay apart.
// CHECK-LABEL: .entry apart(
// CHECK-NOT: fma.rn.f32
// CHECK: add.f32
KERNEL(apart) {
  __shared__ float tile[64];
  float product = a * b;
  tile[t % 64] = product;
  __syncthreads();
  if (at[0])
    io[t] = tile[at[t]] + product;
}
