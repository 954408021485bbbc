// An entry test asks no more of a launch than the accesses under their guards do.
// RUN: %checked -O2 -Rpass=smemguard -Rpass-analysis=smemguard %s -o /dev/null 2>&1 | FileCheck %s --implicit-check-not="in place"

extern __shared__ float dynamic[];

// CHECK: :[[#@LINE+1]]:{{.*}}the entry test is dynamic bytes >= 20 * (blockDim.x / 5){{ \[}}
__global__ void wholeGroups(float *out, int rounds) {
  if (threadIdx.x >= blockDim.x / 5 * 5)
    return;
  for (int r = 0; r < rounds; ++r) {
    out[r] = dynamic[threadIdx.x / 5 * 5 + 4];
    __syncthreads();
  }
}

// CHECK: :[[#@LINE+1]]:{{.*}}the entry test is 1 <= blockDim.x <= 256{{ \[}}
__global__ void halfWarps(float *out, int rounds) {
  __shared__ volatile float sums[256];
  for (int r = 0; r < rounds; ++r)
    if (threadIdx.x % 32 < 16)
      out[r] = sums[threadIdx.x + 16];
}

// CHECK: :[[#@LINE+1]]:{{.*}}the entry test is 1 <= blockDim.x <= 48{{ \[}}
__global__ void mergedArms(volatile float *out, int rounds) {
  __shared__ volatile float tile[256];
  for (int r = 0; r < rounds; ++r) {
    int first, row;
    if (threadIdx.x < 16)
      first = 0, row = 15, out[0] = 0;
    else
      first = -16, row = 14, __nvvm_membar_gl();
    out[r] = tile[row * 16 + first + threadIdx.x];
  }
}

// CHECK: :[[#@LINE+1]]:{{.*}}the entry test is dynamic bytes >= 4 * max((blockDim.x / 32) - 1, 1) + 4
__global__ void afterFirstWarp(float *out) {
  for (int i = 1; i < blockDim.x / 32; ++i)
    out[i] = dynamic[i];
}

// CHECK: :[[#@LINE+1]]:{{.*}}the entry test is min(50, blockDim.y) + 50 * blockDim.x <= 850
__global__ void tallBlock(float *out, int rounds) {
  __shared__ volatile float tile[16][50];
  for (int r = 0; r < rounds; ++r)
    if (threadIdx.y < 50)
      out[r] = tile[threadIdx.x][threadIdx.y];
}
