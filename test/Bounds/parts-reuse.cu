// A name may cross a boundary to clear the buffer, or once the part above it is dead.
// RUN: %verdicts -O2 -mllvm -smemguard-parts %s

// A part whose length is a quotient is still tested at the entry, and for any length.
// RUN: %checked -O2 -mllvm -smemguard-parts -Rpass-analysis=smemguard %s -o /dev/null 2>&1 | FileCheck %s
// CHECK: the entry test is 0 <= n <= {{[1-9][0-9]+}} and
__global__ void quotients(float *out, int n) {
  extern __shared__ float rows[];
  float *a = rows, *b = rows + n / size_t(8);
  for (int i = threadIdx.x * 8; i < n; i += 256) {
    a[i / size_t(8)] = out[i];     // expected-remark {{at entry}}
    b[i / size_t(8)] = out[i + 1]; // expected-remark {{at entry}}
  }
  __syncthreads();
  for (int i = threadIdx.x * 8; i < n; i += 256)
    out[i] = a[i / size_t(8)] * b[i / size_t(8)]; // expected-remark 2 {{at entry}}
}

// Whatever is held to the 64 floats of `a` needs a test.
__global__ void multiply(float *out, int steps) {
  __shared__ float pool[256];
  float *a = pool, *b = pool + 64;
  unsigned t = threadIdx.x & 127;
  a[t] = 0; // expected-remark {{proved safe}}
  __syncthreads();
  a[t] = out[t];      // expected-remark {{is checked}}
  b[t] = out[t + 64]; // expected-remark {{proved safe}}
  float sum = 0;
#pragma nounroll
  do {
    __syncthreads();
    sum += a[t ^ 1]; // expected-remark {{is checked}}
    sum *= b[t ^ 1]; // expected-remark {{proved safe}}
    __syncthreads();
    a[t] = out[steps + t]; // expected-remark {{is checked}}
    b[t] = out[steps - t]; // expected-remark {{proved safe}}
  } while (--steps);
  __syncthreads();
  a[t] = sum; // expected-remark {{proved safe}}
  __syncthreads();
  out[t] = a[t ^ 2]; // expected-remark {{proved safe}}
}
