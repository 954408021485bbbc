// A second verification finds what the first did, launches included.
// RUN: %clang %bare %device -O2 -Xclang -disable-llvm-passes -emit-llvm -c %s -o %t.bc
// RUN: for passes in smemguard-verify,smemguard-verify smemguard-verify,smemguard 'smemguard-early<bounds>,smemguard-verify'; do \
// RUN:   %opt -passes=$passes -disable-output %t.bc 2>&1 | FileCheck %s --implicit-check-not='[smemguard-' || exit 1; done
// CHECK-COUNT-2: [smemguard-launch-size]

__global__ void kernel(int *out) {
  extern __shared__ int pool[];
  __shared__ int first;
  first = pool[threadIdx.x] = 1;
  __syncthreads();
  *out = pool[0] + first;
}

void launch(int *out) { kernel<<<1, 32, 32>>>(out); }
