// Indices whose proofs would branch without end get a test in place.
// RUN: %checked -O2 -Rpass=smemguard %s -o /dev/null 2>&1 | FileCheck %s --implicit-check-not='proved safe'

#define FOUR(x) x x x x
#define MANY(x) FOUR(FOUR(x) FOUR(x))

extern __shared__ int a[];

__global__ void digits(unsigned n) {
  unsigned x = threadIdx.x + n;
  MANY(x = x / 3 + x % 5 * 2;)
  // CHECK: proof-budgets.cu:[[#@LINE+1]]:{{.*}} is checked
  a[x] = 1;
}

__global__ void masks(unsigned y) {
  unsigned x = threadIdx.x;
  // CHECK: proof-budgets.cu:[[#@LINE+1]]:{{.*}} is checked in place
  MANY(x = (x ^ y) & (x + y); y = (y | x) + 1; if (x < y) a[x]++;)
}
