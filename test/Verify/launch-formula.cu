// A launch that is short whatever its sizes is named, in the host's own words.
// RUN: %verify %s
// RUN: %clang %bare %device -S -emit-llvm -o /dev/null -fdiagnostics-parseable-fixits %s 2>&1 | FileCheck %s

template <class T>
__global__ void perThread(T *out) {
  extern __shared__ __align__(8) char raw[];
  T *cells = (T *)raw;
  cells[threadIdx.x] = out[threadIdx.x];
}
__global__ void row(const float *in, int n) {
  extern __shared__ float stage[];
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    stage[i] = in[i];
}
__global__ void twoParts(const float *in, int n, int m) {
  extern __shared__ float stage[];
  float *second = stage + n;
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    stage[i] = in[i];
  for (int i = threadIdx.x; i < m; i += blockDim.x)
    second[i] = in[i];
}
__global__ void stencil(const float *in, int radius) {
  extern __shared__ float stage[];
  for (int i = threadIdx.x; i < blockDim.x + 2 * radius; i += blockDim.x)
    stage[i] = in[i];
}
__global__ void tile(const float *in) {
  extern __shared__ float stage[];
  stage[threadIdx.y * blockDim.x + threadIdx.x] = *in;
}
__global__ void guarded(const float *in, int n) {
  extern __shared__ float stage[];
  if (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n)
    stage[threadIdx.x] = in[i];
}
__global__ void optional(const float *in, int cached) {
  extern __shared__ float stage[];
  if (cached)
    stage[threadIdx.x] = *in;
  if (cached > 0)
    stage[threadIdx.x] = *in;
}
struct Shape {
  float *data;
  int rows, cols;
};
__global__ void whole(Shape s) {
  extern __shared__ float stage[];
  for (int i = threadIdx.x; i < s.rows * s.cols; i += blockDim.x)
    stage[i] = s.data[i];
}

void everyday(float *f, double *d, int n, int cols, int radius) {
  // CHECK-DAG: fix-it:{{.*}}:{[[@LINE+1]]:17-[[@LINE+1]]:21}:"cols * sizeof(float)"
  row<<<1, 256, cols>>>(f, cols); // expected-warning {{launch of 'row' gives too little dynamic shared memory: needs 4 * cols bytes, gets cols}} expected-note {{cols looks like a count of elements}}
  // CHECK-DAG: fix-it:{{.*}}:"n * sizeof(double)"
  perThread<<<1, n, n * sizeof(float)>>>(d); // expected-warning {{needs 8 * n bytes, gets 4 * n}} expected-note {{wrong type: it counts with sizeof(float), but each element takes sizeof(double)}}
  // CHECK-DAG: fix-it:{{.*}}:"4 * cols + 4 * n"
  twoParts<<<1, 64, n * sizeof(float)>>>(f, n, cols); // expected-warning {{needs 4 * cols + 4 * n bytes, gets 4 * n}} expected-note {{leaves out 4 * cols bytes}}
  twoParts<<<1, 64, n * 4>>>(f, n, cols);             // expected-warning {{gets 4 * n}} expected-note {{leaves out 4 * cols bytes}}
  stencil<<<1, n, n * sizeof(float)>>>(f, radius);    // expected-warning {{needs 4 * n + 8 * radius bytes, gets 4 * n}} expected-note {{leaves out 8 * radius bytes, as for a halo}}
  stencil<<<1, n, n * sizeof(float)>>>(f, 1);         // expected-warning {{needs 4 * n + 8 bytes}}
  // CHECK-DAG: fix-it:{{.*}}:", 4 * cols"
  row<<<1, 256>>>(f, cols);                      // expected-warning {{gives no dynamic shared memory: needs 4 * cols bytes, gets 0}} expected-note {{no bytes at all}}
  guarded<<<(n + 255) / 256, 256, 256>>>(f, n);  // expected-warning {{needs 1024 bytes, gets 256}}
  guarded<<<radius, cols, cols>>>(f, n);         // expected-warning {{gets cols}}
  row<<<1, 32, (n - 1) * sizeof(float)>>>(f, n); // expected-warning {{needs 4 * n bytes, gets 4 * n - 4}}
}

static size_t bytesFor(int count, size_t each) { return count * each; }
static int roundUp(int n, int to) { return (n + to - 1) / to * to; }
static int nextPowerOfTwo(int n) {
  int p = 1;
  while (p < n)
    p *= 2;
  return p;
}
bool isPlain(int radius);
void update(int *);

void throughLocals(float *f, Shape s, int w, int h) {
  dim3 block;
  block.x = w;
  block.y = h;
  size_t bytes = block.x;
  bytes *= sizeof(float);
  for (int round = 0; round < 3; ++round)
    tile<<<1, block, bytes>>>(f);       // expected-warning {{needs 4 * h * w bytes, gets 4 * w}}
  row<<<1, 64, bytesFor(w, 2)>>>(f, w); // expected-warning {{needs 4 * w bytes, gets 2 * w}}
  whole<<<1, 64, s.rows * s.cols>>>(s); // expected-warning {{needs 4 * s.cols * s.rows bytes, gets s.cols * s.rows}}
  int threads = nextPowerOfTwo(w);
  perThread<<<1, threads, threads>>>(f); // expected-warning {{needs 4 * threads bytes, gets threads}}
  int padded = roundUp(w, 32);
  row<<<1, 64, padded>>>(f, padded); // expected-warning {{needs 4 * padded bytes, gets padded}}
  switch (h) {
  case 1:
    tile<<<1, dim3(w, h), 4 * w>>>(f);
    break;
  case 2:
    tile<<<1, dim3(w, h), 4 * w>>>(f); // expected-warning {{gets 4 * w}}
  }
}

static void wrapper(float *f, int n, size_t bytes) {
  row<<<1, 64, bytes>>>(f, n); // expected-warning {{needs 4 * count bytes, gets count}}
}
void callers(float *f, int count) {
  wrapper(f, count, count * sizeof(float));
  wrapper(f, count, count); // expected-note {{with the sizes that this call gives}}
}

struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  cudaStream_t stream;
};
template <class... Expected, class... Given>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *, void (*)(Expected...), Given &&...);

void configured(float *f, int n) {
  cudaLaunchConfig_t config = {};
  config.blockDim = 128;
  config.dynamicSmemBytes = n;
  cudaLaunchKernelEx(&config, row, f, n); // expected-warning {{needs 4 * n bytes, gets n}}
  config.dynamicSmemBytes *= sizeof(float);
  cudaLaunchKernelEx(&config, row, f, n);
}

void correct(float *f, int n, int m, int radius, bool wide) {
  row<<<1, 256, n * sizeof(float)>>>(f, n);
  row<<<1, 256, roundUp(n, 32) * sizeof(float)>>>(f, n);
  row<<<1, 256, roundUp(4 * n, roundUp(m, 16))>>>(f, n);
  row<<<1, 256, nextPowerOfTwo(n) * sizeof(float)>>>(f, n);
  // No relation shows.
  row<<<1, 256, m>>>(f, n);
  row<<<(n + 255) / 256, 256, 4096>>>(f, n);
  perThread<<<1, 1024, n * sizeof(float)>>>(f);
  perThread<<<1, n, 64>>>(f);
  guarded<<<1, 256, 64>>>(f, n);
  optional<<<1, n>>>(f, m);
  perThread<<<1, n, wide ? 4 * n : m>>>(f);
  // The host's guards.
  if (radius == 0)
    stencil<<<1, n, n * sizeof(float)>>>(f, radius);
  if (isPlain(radius))
    stencil<<<1, n, n * sizeof(float)>>>(f, radius);
  if (m > 0)
    return;
  twoParts<<<1, 64, n * sizeof(float)>>>(f, n, m);
  // The variable is not what it was.
  size_t bytes = n;
  n /= 4;
  row<<<1, 256, bytes>>>(f, n);
  bytes = n;
  update(&n);
  row<<<1, 256, bytes>>>(f, n);
}
