// An offset whose low bits are known to be wrong for the access is named.
// RUN: %verify %s

extern __shared__ char pool[];

template <class T>
__device__ T *as(void *p) { return (T *)p; }

__global__ void carved(double *out, int n) {
  out[0] = as<double>(pool + 8)[n];
  out[1] = as<double>(pool + 4)[n]; // expected-warning {{8-byte read at an offset of 'pool' is not aligned to 8 bytes}}
  out[2] = *as<double>(pool + 4 * n);
}

__global__ void onlyArray(float4 *out) {
  __shared__ float s[64];
  out[0] = *as<float4>(&s[4]);
  out[1] = *as<float4>(&s[1]); // expected-warning {{16-byte read at byte 4 of 's' is not aligned to 16 bytes}}
}

// Where the second array starts is up to ptxas.
__global__ void twoArrays(double *out) {
  __shared__ int a[1], b[8];
  *out = a[0] + *as<double>(&b[1]);
}
