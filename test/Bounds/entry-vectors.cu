// A loop that counts elements and takes four at a time needs no more bytes than its last whole group.
// RUN: %checked -O2 -Rpass-analysis=smemguard %s -o /dev/null 2>&1 | FileCheck %s

template <int First, int Step>
__device__ __forceinline__ void fill(int n) {
  extern __shared__ volatile int row[];
  for (int i = First * threadIdx.x; i < n; i += Step * blockDim.x)
    row[i] = row[i + 3];
}

// CHECK: the entry test is {{.*}} dynamic bytes >= 16 * ((n - 1) / 4) + 16 [
__global__ void groups(int n) { fill<4, 4>(n); }
// CHECK: the entry test is {{.*}} dynamic bytes >= 8 * ((n - 1) / 2) + 16 [
__global__ void halfSteps(int n) { fill<4, 2>(n); }
// CHECK: the entry test is {{.*}} dynamic bytes >= 4 * n + 12 [
__global__ void anyStart(int n) { fill<1, 4>(n); }
