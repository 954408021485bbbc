// A tiled matrix product needs only a test of the block's shape.
// RUN: %checked -O2 -Rpass=smemguard -Rpass-missed=smemguard -Rpass-analysis=smemguard %s -o /dev/null 2>&1 | FileCheck %s --implicit-check-not="in place" --implicit-check-not=unchecked
// CHECK: is checked once, at entry
// CHECK: the entry test is 1 <= blockDim.x <= 16 and blockDim.x + 16 * blockDim.y <= 272 [

__global__ void matmul(const float *a, const float *b, float *c, int n) {
  __shared__ float left[16][16], right[16][16];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;
  float sum = 0;
  for (int tile = 0; tile < n; tile += 16) {
    left[y][x] = a[row * n + tile + x];
    right[y][x] = b[(tile + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 16; k++)
      sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}
