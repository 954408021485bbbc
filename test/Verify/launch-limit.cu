// Static plus dynamic bytes are limited to 48 KB without an opt-in, and to the maximum with one.
// RUN: %verify %s

template <int>
__global__ void kernel(int *out) {
  __shared__ int fixed[256];
  *out = fixed[*out];
}
template <int N>
void optIn(int bytes) {
  cudaFuncSetAttribute((const void *)kernel<N>, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
}
void elsewhere(void (*)(int *));

void host(int *p, bool hopper) {
  kernel<0><<<1, 1, 47 * 1024>>>(p);
  // expected-note@+1 {{first call cudaFuncSetAttribute(kernel<0>, cudaFuncAttributeMaxDynamicSharedMemorySize, 48129)}}
  kernel<0><<<1, 1, 47 * 1024 + 1>>>(p); // expected-warning {{asks for 49153 bytes of shared memory (1024 static and 48129 dynamic), over the 49152}}

  optIn<1>(226 * 1024);
  kernel<1><<<1, 1, 226 * 1024>>>(p);
  kernel<1><<<1, 1, 227 * 1024>>>(p); // expected-warning {{over the maximum of 232448 on sm_90}}

  cudaFuncSetAttribute((const void *)kernel<2>, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000);
  kernel<2><<<1, 1, 60000>>>(p);
  kernel<2><<<1, 1, 70000>>>(p); // expected-warning {{opts in to only 60000 dynamic bytes}}

  elsewhere(kernel<3>);
  kernel<3><<<1, 1, 70000>>>(p);
}

__global__ void optedInForUs(int *out) {
  extern __shared__ int large[15000];
  *out = large[*out];
}
__global__ void tooLarge(int *out) {
  extern __shared__ int huge[60000]; // expected-warning {{'tooLarge' needs 240000 bytes of shared memory, over the maximum of 232448 on sm_90}}
  *out = huge[*out];
}
void sized(int *p) { optedInForUs<<<1, 1, 60000>>>(p); }
