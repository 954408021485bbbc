// An interleaved reduction needs an element for each thread, rounded up to a power of two unless it tests its partner.
// RUN: %checked -O2 -Rpass=smemguard -Rpass-analysis=smemguard %s -o /dev/null 2>&1 | FileCheck %s --implicit-check-not="in place"

extern __shared__ int sums[];

// CHECK: the entry test is dynamic bytes >= 4 * (bit_ceil(blockDim.x) - 1) + 4 [
__global__ void trusting() {
  for (unsigned s = 1; s < blockDim.x; s *= 2, __syncthreads())
    if (threadIdx.x % (2 * s) == 0)
      sums[threadIdx.x] += sums[threadIdx.x + s];
}

// CHECK: the entry test is dynamic bytes >= 4 * blockDim.x [
__global__ void careful() {
  for (unsigned s = 1; s < blockDim.x; s *= 2, __syncthreads())
    if (threadIdx.x % (2 * s) == 0 && threadIdx.x + s < blockDim.x)
      sums[threadIdx.x] += sums[threadIdx.x + s];
}
