// A stencil whose radius is an argument needs only a test that the block and both halos fit.
// RUN: %checked -O2 -Rpass=smemguard -Rpass-missed=smemguard -Rpass-analysis=smemguard %s -o /dev/null 2>&1 | FileCheck %s --implicit-check-not="in place" --implicit-check-not=unchecked
// CHECK: is checked once, at entry
// CHECK: the entry test is 0 <= radius <= {{[0-9]+}} and dynamic bytes >= 8 * radius + 4 * blockDim.x [

__global__ void blur(const float *in, float *out, int radius) {
  extern __shared__ float window[];
  int t = threadIdx.x, n = blockDim.x, first = blockIdx.x * n;
  window[t] = in[first + t];
  if (t < 2 * radius)
    window[n + t] = in[first + n + t];
  __syncthreads();
  float sum = 0;
  for (int k = -radius; k <= radius; k++)
    sum += window[t + radius + k];
  out[first + t] = sum;
}
