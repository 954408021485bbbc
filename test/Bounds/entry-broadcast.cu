// A warp's number is still known after a shuffle from lane 0, but not from a lane that data chooses.
// RUN: %checked -O2 -Rpass=smemguard -Rpass-analysis=smemguard %s -o /dev/null 2>&1 | FileCheck %s

extern __shared__ int perWarp[];

__global__ void fromFirst(int n) {
  int warp = __nvvm_shfl_sync_idx_i32(~0u, threadIdx.x / 32, 0, 31);
  // CHECK: [[#@LINE+3]]:{{.*}} is checked once, at entry [
  // CHECK: the entry test is dynamic bytes >= 4 * ((blockDim.x - 1) / 32) + 4 [
  for (int i = 0; i < n; ++i, __syncthreads())
    perWarp[warp] += i;
}

__global__ void fromAny(int n) {
  int warp = __nvvm_shfl_sync_idx_i32(~0u, threadIdx.x / 32, n, 31);
  // CHECK: [[#@LINE+2]]:{{.*}} is checked in place
  for (int i = 0; i < n; ++i, __syncthreads())
    perWarp[warp] += i;
}
