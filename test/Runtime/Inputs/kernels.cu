// Checks for the tests to fail. Each is on the line that its #line gives.
// clang-format off
extern __shared__ int pool[];
extern __shared__ char raw[];

#line 10 "app.cu"
extern "C" __global__ void tiles(int *out, int i, int j) {
  __shared__ int tile[4][8];
  __shared__ short sums[64];
  sums[threadIdx.x % 64] = i;
#line 20
  tile[0][i] = 1;
  __syncthreads();
#line 30
  out[0] = atomicAdd(&tile[0][j], 1) + sums[threadIdx.x % 32];
}

#line 40
extern "C" __global__ void fill(int i) { pool[i] = 1; }

#line 50
extern "C" __global__ void carve(int i) { double *d = (double *)(raw + i); *d = 1; }

#line 60
static __device__ __attribute__((noinline)) int get(int i) { return pool[i]; }
extern "C" __global__ void first(int *out, int i) { *out = get(i); }
extern "C" __global__ void second(int *out, int i) { *out = get(i) + 1; }

extern "C" __global__ void halo(int *out, int i) {
#line 70
  int left = pool[i];
  int middle = pool[i + 1];
  *out = left + middle + pool[i + 2];
}

extern "C" __global__ void clear(unsigned long n) {
#line 80
  __builtin_memset(pool, 0, n);
}

#line 90
extern "C" __global__ void byBlock() { pool[blockIdx.x * blockDim.x + threadIdx.x] = 1; }
extern "C" __global__ void byData(int *at) { pool[at[blockIdx.x]] = 1; }

#line 100
extern "C" __global__ void early(int i) { extern __shared__ float own[]; own[i] = 1; }
extern "C" __global__ void late(int i) { extern __shared__ float own[]; own[i] = 2; }
