// A name may cross a boundary to clear the buffer, or once the part above it is dead.
// RUN: %verdicts -O2 -mllvm -smemguard-parts %s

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
