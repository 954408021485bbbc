// A tree reduction needs only a test that each thread has an element.
// RUN: %checked -O2 -Rpass=smemguard -Rpass-missed=smemguard -Rpass-analysis=smemguard %s -o /dev/null 2>&1 | FileCheck %s --implicit-check-not="in place" --implicit-check-not=unchecked
// CHECK: is checked once, at entry
// CHECK: the entry test is dynamic bytes >= 4 * blockDim.x

__global__ void reduce(float *data) {
  extern __shared__ float partial[];
  unsigned t = threadIdx.x;
  partial[t] = data[blockIdx.x * blockDim.x + t];
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (t < half)
      partial[t] += partial[t + half];
  }
  if (t == 0)
    data[blockIdx.x] = partial[0];
}
