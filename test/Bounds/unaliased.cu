// While an array is protected, the optimiser still knows which pointers cannot be to it, and which can.
// RUN: %stock %bare %device -O2 -w -S %s -o - | FileCheck %s
// RUN: %checked -O2 %s -o - | FileCheck %s
// RUN: %checked -O2 -mllvm -smemguard-parts %s -o - | FileCheck %s

// The sum stays in a register.
// CHECK-LABEL: .entry sums(
// CHECK:       Loop Header
// CHECK-NOT:   .global
// CHECK:       ld.shared
// CHECK-NOT:   .global
// CHECK:       bra
extern "C" __global__ void sums(float *out) {
  __shared__ float tile[1024];
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
#pragma unroll 1
  for (int i = 0; i < 1024; ++i)
    out[threadIdx.x] += tile[i];
}

// The address gets away, and may come back.
// CHECK-LABEL: .entry escapes(
// CHECK:       st.shared
// CHECK:       st.b32
// CHECK:       ld.shared
extern "C" __global__ void escapes(int **slots, int *out) {
  __shared__ int kept[4];
  slots[0] = kept;
  __syncthreads();
  int *back = slots[1];
  kept[1] = 1;
  back[1] = 2;
  *out = kept[1];
}

// A copy into the array also reads other memory, so the store before it is not dead.
// CHECK-LABEL: .entry copies(
// CHECK:       st.global.b32 {{.*}}, 7;
extern "C" __global__ void copies(int *data, unsigned char count) {
  __shared__ int staged[256];
  data[0] = 7;
  __builtin_memcpy(staged, data, count);
  data[0] = 8;
  __syncthreads();
  data[1] = staged[0];
}
