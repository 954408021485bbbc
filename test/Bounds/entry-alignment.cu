// The entry test covers alignment that depends on a size, or on where an array lies.
// RUN: %checked -O2 -Rpass=smemguard -Rpass-analysis=smemguard %s -o /dev/null 2>&1 | FileCheck %s

typedef float Four __attribute__((ext_vector_type(4)));
extern __shared__ char pool[];

// CHECK: :[[#@LINE+5]]:{{.*}}is checked once, at entry
// CHECK: :[[#@LINE+1]]:{{.*}}the entry test is {{.*}} and (n % 4) <= 0
__global__ void carved(Four *out, int n, int rounds) {
  auto *second = (volatile Four *)(pool + n * sizeof(float));
  for (int r = 0; r < rounds; ++r)
    out[r] = second[threadIdx.x];
}

// CHECK: :[[#@LINE+6]]:{{.*}}is checked once, at entry
// CHECK: :[[#@LINE+1]]:{{.*}}the entry test is 'tile' is aligned to 16
__global__ void widened(Four *out, int rounds) {
  __shared__ float tile[128];
  auto *wide = (volatile Four *)tile;
  for (int r = 0; r < rounds; ++r)
    out[r] = wide[threadIdx.x % 32];
}

// A launch with another n is correct, and should not lose the fast body.
// CHECK: :[[#@LINE+5]]:{{.*}}is checked in place
__global__ void widePath(Four *out, int n, int rounds) {
  auto *second = (volatile Four *)(pool + n * sizeof(float));
  if (n % 4 == 0)
    for (int r = 0; r < rounds; ++r)
      out[r] = second[threadIdx.x];
}
