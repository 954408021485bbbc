// Launches are held against their kernels wherever the sizes are constants.
// RUN: %verify -mllvm -smemguard-disable=uninit %s

template <class T>
__global__ void fill(T *out, int n) {
  extern __shared__ __align__(16) char raw[];
  for (int i = threadIdx.y * blockDim.x + threadIdx.x; i < n; i += blockDim.x * blockDim.y)
    ((T *)raw)[i] = out[i];
}
static __global__ void perThread() {
  extern __shared__ double cells[];
  cells[threadIdx.x] = 0;
}
__global__ void lookUp(int *out) {
  extern __shared__ int table[];
  *out = table[*out];
}
__global__ void sized(int *out) {
  extern __shared__ int paidFor[100];
  *out = paidFor[threadIdx.x];
}

constexpr int Threads = 256;
void change(int &);

void direct(int *p, int n) {
  perThread<<<1, Threads, 2048>>>();
  perThread<<<1, Threads, 1024>>>();    // expected-warning {{launch of 'perThread' gives too little dynamic shared memory: needs 2048 bytes for 256 threads, gets 1024}}
  perThread<<<n, Threads, Threads>>>(); // expected-warning {{needs 2048 bytes}} expected-note {{256 looks like a count of elements}}
  perThread<<<1, n>>>();                // expected-warning {{gives no dynamic shared memory: needs 8 * n bytes, gets 0}}
  perThread<<<1, n, 8>>>();
  perThread<<<1, Threads, n>>>();
  lookUp<<<1, 1>>>(p); // expected-warning {{gives no dynamic shared memory}}
  lookUp<<<1, 1, 4>>>(p);
  sized<<<1, 100>>>(p);
}

void locals(int *p) {
  const int n = 512;
  dim3 block(16, 8), grid{2};
  size_t bytes = block.x * block.y * sizeof(int);
  fill<<<grid, block, bytes>>>(p, 128);
  fill<<<grid, block, bytes>>>(p, n); // expected-warning {{'fill<int>' gives too little dynamic shared memory: needs 2048 bytes for 128 threads, gets 512}}
  auto kernel = perThread;
  kernel<<<1, block.x, 8>>>();         // expected-warning {{needs 128 bytes}}
  [=] { perThread<<<1, n, n>>>(); }(); // expected-warning {{needs 4096 bytes}}
}

void changedLocals() {
  int bytes = 8, threads = 256, other = 8;
  dim3 block(256);
  bytes *= 256;
  change(threads);
  block.x = 1;
  [&] { other = 2048; }();
  perThread<<<1, 256, bytes>>>();
  perThread<<<1, threads, 8>>>();
  perThread<<<1, block, 8>>>();
  perThread<<<1, 256, other>>>();
}

template <class T, int N>
void inTemplate(T *p) {
  fill<<<1, N, N * sizeof(short)>>>(p, N); // expected-warning {{needs 256 bytes for 64 threads, gets 128}}
}
template void inTemplate<short, 64>(short *);
template void inTemplate<int, 64>(int *);
template void inTemplate<double, 64>(double *);

void wrapper(int threads, int bytes) {
  perThread<<<1, threads, bytes>>>(); // expected-warning {{needs 512 bytes for 64 threads, gets 64}}
}
void choose(int threads) {
  if (threads > 64)
    return;
  switch (threads) {
  case 64:
    perThread<<<1, 64, threads * 8>>>();
    break;
  default:
    perThread<<<1, 32, threads * 8>>>();
  }
}
void callers() {
  wrapper(64, 512);
  wrapper(64, 64); // expected-note {{with the sizes that this call gives}}
  choose(32);
  choose(64);
  if (Threads <= 128)
    perThread<<<1, Threads, 1024>>>();
}
