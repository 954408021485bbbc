// A counted loop whose bounds are known only on entering it is tested there, once.
// RUN: %verdicts -O2 %s
// RUN: %checked -O2 -DONLY_ROW -fno-discard-value-names -emit-llvm %s -o - | FileCheck %s
// RUN: %checked -O2 -DONLY_ROW -fno-discard-value-names %s -o - | FileCheck %s --check-prefix=PTX
// RUN: %checked -O2 -DONLY_ROW -mllvm -smemguard-races -Rpass=smemguard %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=RACES
// RACES: load of 'table' is checked once, at entry to its loop

__shared__ float table[64][32];

// The loop that passes is unrolled as it is without checks, and cannot report.
// CHECK-LABEL: define {{.*}}dataRow
// CHECK: br i1 %{{.*}}, label %{{.*}}, label %for.body.checked
// CHECK: {{^}}for.body:
// CHECK-NEXT: phi
// CHECK-NOT: {{^ *br }}
// CHECK: %add.3 = fadd
// CHECK: {{^}}for.body.checked:
// CHECK: br i1 %{{.*}}, label %{{.*}}, label %{{.*}}, !prof
// Nor does ptxas unroll it a second time.
// PTX:      // %for.body{{$}}
// PTX-NEXT: Loop Header
// PTX-NEXT: .pragma "nounroll"
__global__ void dataRow(const int *in, float *out) {
  int row = in[threadIdx.x], count = in[1024];
  float sum = 0;
  for (int i = 0; i < count; ++i)
    sum += table[row][i]; // expected-remark {{is checked once, at entry to its loop}}
  out[threadIdx.x] = sum;
}
__global__ void fill(float x) { table[0][threadIdx.x % 32] = x; } // expected-remark {{is proved safe}}

#ifndef ONLY_ROW
__global__ void window(const int *in, float *out) {
  int radius = in[threadIdx.x];
  float sum = 0;
  for (int i = -radius; i <= radius; ++i)
    sum += table[0][i + (long)threadIdx.x]; // expected-remark {{is checked once, at entry to its loop}}
  out[threadIdx.x] = sum;
}
__global__ void unsignedDifference(const unsigned *in, float *out) {
  float sum = 0;
  for (unsigned i = 0, from = in [threadIdx.x], count = *in; i < count; ++i)
    sum += table[0][from - i]; // expected-remark {{is checked once, at entry to its loop}}
  out[threadIdx.x] = sum;
}
// An entry test for 255 rows would fail in every launch.
__global__ void shortCount(const unsigned char *in, float *out) {
  extern __shared__ float rows[];
  for (int i = 0, count = *in; i < count; ++i)
    out[i] = rows[i * 32 + threadIdx.x]; // expected-remark {{is checked once, at entry to its loop}}
}
__device__ __attribute__((noinline)) static float column(int x, int rows) {
  float sum = 0;
  for (int y = 0; y < rows; ++y)
    sum += table[y][x]; // expected-remark {{is checked once, at entry to its loop}}
  return sum;
}
__global__ void inCallee(float *out, int rows) { *out = column(threadIdx.x, rows); }

__global__ void inHalves(const int *in, short *out) {
  for (int i = 0, count = *in; i < count; ++i)
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(out[i]) : "f"(table[0][i])); // expected-remark {{is checked once, at entry to its loop}}
}

// A thread for which the condition is false passes the test, whatever its bounds.
__global__ void allIterationsOrNone(const int *in, float *out) {
  bool inside = in[threadIdx.x] > 0;
  for (int i = 0, count = *in; i < count; ++i) {
    out[i] = 0;
    if (inside)
      out[i + count] = table[0][i]; // expected-remark {{is checked once, at entry to its loop}}
  }
}

// The threads of a warp must stay in one loop.
__global__ void withShuffle(const int *in, float *out) {
  for (int i = 0, count = *in; i < count; ++i)
    asm("shfl.sync.idx.b32 %0, %1, 0, 31, -1;" : "=f"(out[i]) : "f"(table[0][i])); // expected-remark {{is checked in place}}
}
__global__ void withBarrier(const int *in, float *out) {
  for (int i = 0, count = *in; i < count; ++i) {
    out[i] = table[0][i]; // expected-remark {{is checked in place}}
    __syncthreads();
  }
}
__global__ void inLockstep(const int *in, float *out) {
  for (int i = 0, count = *in; i < count; ++i)
    out[i] = ((volatile float *)table)[i]; // expected-remark {{is checked in place}}
}

// A correct thread might stop short of the bound, and fail the test.
__global__ void earlyExit(const int *in, float *out) {
  for (int i = 0, count = *in; i < count && in[i]; ++i)
    out[i] = table[0][i]; // expected-remark {{is checked in place}}
}
__global__ void someIterations(const int *in, float *out) {
  for (int i = 0, count = *in; i < count; ++i)
    if (in[i])
      out[i] = table[0][i]; // expected-remark {{is checked in place}}
}
__global__ void dataColumn(const int *in, float *out) {
  for (int i = 0, count = *in; i < count; ++i)
    out[i] = table[i][in[i]]; // expected-remark {{is checked in place}}
}
#endif
