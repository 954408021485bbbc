// Two threads that use the same bytes between the same two barriers are named.
// RUN: %verify %s
// RUN: %verify -mllvm -smemguard-thorough -Xclang -verify=expected,warp %s

#define SYNCWARP() __nvvm_bar_warp_sync(~0u)

template <bool Synced>
__global__ void reverse(int *data) {
  __shared__ int stage[128];
  stage[threadIdx.x] = data[threadIdx.x]; // expected-note {{writes it here}}
  if (Synced)
    __syncthreads();
  // expected-warning-re@+2 {{race on 'stage': thread ({{[0-9]+}},0,0) reads bytes {{.*}}, which thread ({{[0-9]+}},0,0) of another warp writes, with no barrier between them}}
  // expected-note@+1 {{add __syncthreads() after line 10 and before line 15}}
  data[threadIdx.x] = stage[127 - threadIdx.x];
}

template <bool Synced>
__global__ void tiles(const float *in, float *out, int n) {
  __shared__ float tile[16][16];
  float sum = 0;
  for (int base = 0; base < n; base += 16) {
    tile[threadIdx.y][threadIdx.x] = in[base + threadIdx.x]; // expected-warning {{race on 'tile'}} expected-note {{of the loop's next trip}}
    __syncthreads();
    for (int k = 0; k < 16; ++k)
      sum += tile[k][threadIdx.x];
    if (Synced)
      __syncthreads();
  }
  *out = sum;
}

// Neither its launch nor its loop's bound is in sight.
__global__ void reduce(float *data, const int *rounds) {
  extern __shared__ float partial[];
  for (int round = 0; round < *rounds; ++round) {
    partial[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    for (unsigned s = blockDim.x / 2; s; s /= 2)
      if (threadIdx.x < s)
        partial[threadIdx.x] += partial[threadIdx.x + s]; // expected-warning {{race on 'partial'}}
    __syncthreads();
  }
}

__global__ void perWarp(float *data) {
  __shared__ float partial[32];
  if (threadIdx.x % 32 == 0)
    partial[threadIdx.x / 32] = data[threadIdx.x];
  if (threadIdx.x < blockDim.x / 32.f)
    data[threadIdx.x] = partial[threadIdx.x]; // expected-warning {{race on 'partial'}}
}

__global__ void count(int *out) {
  __shared__ int total;
  if (threadIdx.x == 0)
    total = 0;
  __syncthreads();
  total += 1; // expected-warning {{race on 'total'}} expected-note {{use an atomic operation}}
  __syncthreads();
  *out = total;
}

template <bool Synced>
__global__ void histogram(const unsigned char *in, int *out) {
  __shared__ int bins[256], own[64][4];
  for (int i = threadIdx.x; i < 256; i += blockDim.x)
    bins[i] = 0;
  if (Synced)
    __syncthreads();
  atomicAdd(&bins[in[threadIdx.x]], 1); // expected-warning {{data choose one index, and the other takes every value}}
  __syncthreads();
  for (int i = 0; i < 4; ++i)
    own[threadIdx.x][i] = bins[i];
  *out = own[threadIdx.x][*in];
}

template <bool Synced>
__global__ void inWarp(int *data) {
  __shared__ int lanes[64];
  lanes[threadIdx.x] = data[threadIdx.x];
  if (Synced)
    SYNCWARP();
  data[threadIdx.x] = lanes[threadIdx.x ^ 1]; // warp-warning {{of the same warp}} warp-note {{add __syncwarp()}}
}

__global__ void harmless(int *data, int n) {
  __shared__ int same, sum, unread, clamped[128];
  __shared__ unsigned char bytes[128];
  same = n;
  unread = threadIdx.x;
  bytes[threadIdx.x] = same;
  clamped[threadIdx.x < 90 ? threadIdx.x : 90] = data[0];
  sum = 0;
  __syncthreads();
  atomicAdd(&sum, bytes[threadIdx.x ^ 1] + clamped[0]);
  __syncthreads();
  data[threadIdx.x] = sum;
}

__device__ void elsewhere();
__global__ void otherOrders(int *data, int mode) {
  __shared__ int a[128], b[128], c[128], d;
  __shared__ volatile int ready;
  int t = threadIdx.x;
  a[t] = ready = 0;
  asm volatile("bar.sync 1, 128;");
  b[t] = a[127 - t];
  __syncthreads();
  c[t] = b[127 - t];
  if (mode == 1)
    __syncthreads();
  else
    elsewhere();
  data[t] = c[127 - t];
  __syncthreads();
  if (t == 0) {
    d = 1;
    ready = 1;
  } else {
    while (!ready)
      ;
    data[t] = d;
  }
}

// These are right for the sizes that they are meant for.
__global__ void pitched(int *data, int pitch) {
  extern __shared__ int cells[];
  cells[threadIdx.y * pitch + threadIdx.x] = threadIdx.x;
  cells[threadIdx.y * pitch + threadIdx.x] += 1;
  __syncthreads();
  *data = cells[0];
}
__global__ void carved(int *data, int n) {
  extern __shared__ int cells[];
  int *second = cells + 256;
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    cells[i] += data[i];
  second[255 - threadIdx.x] = 0;
}
__global__ void oneWarp(int *data) {
  __shared__ int first;
  if (threadIdx.x == 0)
    first = *data;
  SYNCWARP();
  data[threadIdx.x] = first;
}
__global__ void chosen(int *data) {
  __shared__ int sum;
  if (threadIdx.x != *data)
    return;
  sum = 0;
  __syncthreads();
  sum += data[1];
}
__global__ void single(int *data) {
  __shared__ int sum;
  sum = 0;
  sum += *data;
  *data = sum;
}

void launch(int *p, float *f, int n) {
  reverse<true><<<1, 128>>>(p);
  reverse<false><<<1, 128>>>(p);
  tiles<true><<<1, dim3(16, 16)>>>(f, f, n);
  tiles<false><<<1, dim3(16, 16)>>>(f, f, n);
  histogram<true><<<1, 64>>>((unsigned char *)p, p);
  histogram<false><<<1, 64>>>((unsigned char *)p, p);
  count<<<1, 64>>>(p);
  inWarp<true><<<1, 64>>>(p);
  inWarp<false><<<1, 64>>>(p);
  harmless<<<1, 128>>>(p, n);
  otherOrders<<<1, 128>>>(p, n);
}
