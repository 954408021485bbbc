// Code with nothing to rewrite gets stock Clang's PTX, byte for byte.
// RUN: for flags in -O0 -O1 -O2 -O3 "-O0 -g" "-O2 -g" "-O3 -gline-tables-only" "-O2 -fgpu-rdc"; do \
// RUN:   %stock %bare %device $flags -S %s -o %t.stock && \
// RUN:   %clang %bare %device $flags -S %s -o %t.ours && \
// RUN:   cmp %t.stock %t.ours || exit 1; done
// Nor does the plugin touch what is not CUDA.
// RUN: echo 'int f(int *p) { return *p; }' > %t.cpp
// RUN: clang++ -S -emit-llvm %t.cpp -o %t.stock
// RUN: clang++ -fpass-plugin=%plugin -S -emit-llvm %t.cpp -o %t.ours
// RUN: cmp %t.stock %t.ours

__device__ __attribute__((used)) int kept = 3;
__constant__ int table[4] = {1, 2, 3, 4};

struct Guard {
  int *count;
  __device__ ~Guard() { atomicAdd(count, 1); }
};

template <class F>
__device__ void repeat(int n, F f) {
#pragma unroll 4
  for (int i = 0; i < n; i++)
    f(i);
}

__global__ void kernel(int *out, int n, const char **name) {
  __shared__ int tile[64];
  extern __shared__ int rest[];
  Guard guard{out};
  int t = threadIdx.x;
  repeat(n, [&](int i) { tile[(t + i) % 64] = table[i & 3] + kept; });
  __syncthreads();
  do {
    switch (out[t] & 3) {
    case 0:
      break;
    case 1:
      continue;
    default:
      rest[t] = tile[t & 63];
    }
    if (n > 100 && t)
      return;
  } while (0);
  while (n--)
    out[n] += n & 1 ? rest[n] : tile[n & 63];
  *name = "kernel";
}
