// Named pointers, members, what an allocator hands out and stated sizes are parts, at any optimisation level.
// RUN: for level in 0 2; do %checked -mllvm -smemguard-parts -O$level -Rpass-analysis=smemguard %s -o %t.ptx 2>&1 | \
// RUN:   grep 'is a part' | sort -t: -k2,2n -k3,3n | FileCheck %s --implicit-check-not='is a part' && not grep smemguard_part\\b %t.ptx || exit 1; done
// RUN: %checked -O2 -Rpass-analysis=smemguard %s -o /dev/null 2>&1 | not grep 'is a part'

extern __shared__ __align__(16) char pool[];

__global__ void chained(float *out, int n, int m) {
  // CHECK: :[[#@LINE+1]]:{{.*}} 'a' is a part of 'pool', of 4 * n bytes, below 'b'
  float *a = (float *)pool;
  // CHECK: :[[#@LINE+1]]:{{.*}} 'b' is a part of 'pool', of 4 * m bytes, above 'a', below 'c'
  float *b = a + n;
  short *c = (short *)(b + m);
  int t = threadIdx.x;
  a[t] = out[t], b[t] = out[t + 1], c[t] = t;
  __syncthreads();
  out[t] = a[t ^ 1] + b[t ^ 2] + c[t ^ 3];
}

__global__ void histograms(int *out, int bins) {
  // CHECK: :[[#@LINE+1]]:{{.*}} 'low' is a part of 'pool', of 4 * bins bytes, below 'high'
  int *low = (int *)pool, *high = low + bins, t = threadIdx.x;
  for (int i = t; i < 2 * bins; i += blockDim.x)
    low[i] = 0;
  __syncthreads();
  atomicAdd(&low[out[t] & 255], 1);
  atomicAdd(&high[out[t] >> 8], 1);
  __syncthreads();
  // CHECK: :[[#@LINE-7]]:{{.*}} 'high' is a part of 'pool', above 'low'
  out[t] = low[t] - high[t];
}

// A constant that is stored at an index from memory, or over data that are waiting, clears nothing.
__global__ void constants(int *out, int n) {
  // CHECK: :[[#@LINE+1]]:{{.*}} 'seen' is a part of 'pool', of n bytes, below 'ones'
  char *seen = pool;
  // CHECK: :[[#@LINE+1]]:{{.*}} 'ones' is a part of 'pool', of 4 * n bytes, above 'seen', below 'values'
  int *ones = (int *)(seen + n), *values = ones + n, t = threadIdx.x;
  seen[out[t]] = 1;
  values[t] = out[t];
  ones[t] = 1;
  __syncthreads();
  out[t] = seen[t] + ones[t ^ 1] + values[t ^ 1];
}

struct Arena {
  char *next;
  template <class T>
  __device__ T *take(int count) {
    T *start = (T *)(((size_t)next + 15) & ~size_t(15));
    next = (char *)(start + count);
    return start;
  }
};

__global__ void allocated(double *out, int n) {
  Arena arena{pool};
  // CHECK: :[[#@LINE+1]]:{{.*}} 'flags' is a part of 'pool', {{.*}} below 'sums'
  char *flags = arena.take<char>(n);
  double *sums = arena.take<double>(n);
  int t = threadIdx.x;
  flags[t] = t, sums[t] = out[t];
  __syncthreads();
  out[t] = flags[t ^ 1] + sums[t ^ 1];
}

__device__ __attribute__((noinline)) void copy(float *to, const float *from, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    to[i] = from[i];
}

__global__ void inStaticBuffer(float *out, int n) {
  __shared__ float buffer[512];
  // CHECK: :[[#@LINE+1]]:{{.*}} 'x' is a part of 'buffer', of 512 bytes, below 'y'
  float *x = buffer, *y = buffer + 128;
  copy(x, out, n), copy(y, out + n, n);
  __syncthreads();
  out[threadIdx.x] = x[threadIdx.x] * y[threadIdx.x];
}

// Each warp has a row of its own, and those of the first warp come first.
__global__ void belowRows(float *out, int n) {
  // CHECK: :[[#@LINE+1]]:{{.*}} 'weights' is a part of 'pool', {{.*}} below 'row'
  float *weights = (float *)pool, *row = (float *)pool + (1 + threadIdx.y) * n;
  weights[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  row[threadIdx.x] = out[n + threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = row[threadIdx.x ^ 1] * weights[threadIdx.x];
}

struct Storage {
  // CHECK: :[[#@LINE+1]]:{{.*}} 'keys' is a part of 'pool', of 256 bytes, below 'count'
  int keys[64];
  int count;
  int anyLength[1];
};

__global__ void overlaid(int *out) {
  Storage &s = *(Storage *)pool;
  int *p = s.keys + 1;
  p[threadIdx.x] = s.anyLength[threadIdx.x];
}

// Such members are for the strict checks.
__global__ void declared(int *out) {
  __shared__ Storage s;
  s.keys[threadIdx.x] = out[0];
  __syncthreads();
  *out = s.keys[1];
}

template <class T>
__device__ T *smemguard_part(T *start, size_t bytes) { return start; }

__global__ void stated(float *out, int n) {
  // CHECK: :[[#@LINE+1]]:{{.*}} 'only' is a part of 'pool', of 4 * n bytes
  float *only = smemguard_part((float *)pool + 8, n * sizeof(float));
  only[threadIdx.x] = *out;
}
