// The test of an index that a short arm loads goes between two arms, which ptxas can predicate.
// RUN: %checked -O2 -fno-discard-value-names -emit-llvm %s -o - | FileCheck %s

__shared__ int counts[16];

// CHECK-LABEL: define {{.*}}@counted(
// CHECK:       load i32
// CHECK:       load i32
// CHECK-NOT:   and i64
// CHECK:       [[KEY:%.*]] = phi {{.*}}poison
// CHECK:       and i64 [[KEY]], [[#0xFFFFFFF0]]
// CHECK:       store i32 1
extern "C" __global__ void counted(const int *keys, int *out) {
  if (keys[0])
    counts[keys[threadIdx.x]] = 1;
  __syncthreads();
  *out = counts[3];
}

// The product must stay beside its sum, to be fused with it as it is without checks.
// CHECK-LABEL: define {{.*}}@multiplied(
// CHECK-NOT:   phi
// CHECK:       ret void
extern "C" __global__ void multiplied(const int *keys, float *out, float a, float b) {
  if (keys[0]) {
    float product = a * b;
    counts[keys[int(product)]] = product + a;
  }
  __syncthreads();
  *out = counts[3];
}

// The race checker needs the address of an access that data switches off, which a split arm would not compute.
// RUN: %checked -O2 -mllvm -smemguard-races -emit-llvm %s -o - | FileCheck %s --check-prefix=RACES
// RACES-LABEL: define {{.*}}@switched.smemguard(
// RACES-NOT:   [ poison,
// RACES:       @__smemguard_shadow_possible_access(
extern "C" __global__ void switched(int *io) {
  __shared__ int tile[64];
  unsigned t = __nvvm_read_ptx_sreg_tid_x();
  if (io[t])
    tile[t ^ 1] = io[t ^ 1];
  __syncthreads();
  io[t] = tile[t];
}
