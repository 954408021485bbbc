// A double-buffered scan needs only a test that both halves fit.
// RUN: %checked -O2 -Rpass=smemguard -Rpass-missed=smemguard -Rpass-analysis=smemguard %s -o /dev/null 2>&1 | FileCheck %s --implicit-check-not="in place" --implicit-check-not=unchecked
// CHECK: is checked once, at entry
// CHECK: the entry test is dynamic bytes >= 8 * blockDim.x [

__global__ void scan(int *data) {
  extern __shared__ int halves[];
  int t = threadIdx.x, n = blockDim.x, to = 0;
  halves[t] = data[t];
  for (int distance = 1; distance < n; distance *= 2) {
    __syncthreads();
    int from = to;
    to = 1 - to;
    halves[to * n + t] = halves[from * n + t] + (t >= distance ? halves[from * n + t - distance] : 0);
  }
  data[t] = halves[to * n + t];
}
