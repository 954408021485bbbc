// What correct programs do with shared memory stays silent.
// RUN: %verify %s
// RUN: %verify -O2 %s
// expected-no-diagnostics

extern __device__ __shared__ int atFileScope[];

__global__ void acrossRows(float *out) {
  __shared__ float tile[8][8];
  (&tile[0][0])[threadIdx.x] = 1;
  *out = tile[0][threadIdx.x];
}

__global__ void outsideAndBack(int *out) {
  __shared__ int s[64];
  int *fromOne = s - 1, *end = s + 1000;
  fromOne[threadIdx.x + 1] = 1;
  __syncthreads();
  *out = end[-1000];
}

__global__ void wideAccessToBytes(float4 *out) {
  extern __shared__ char bytes[];
  ((float4 *)bytes)[threadIdx.x] = *out;
  __syncthreads();
  *out = ((float4 *)bytes)[63 - threadIdx.x];
}

__global__ void alignedByHand(double *out) {
  extern __shared__ char bytes[];
  double *d = (double *)(((size_t)bytes + 3 + 7) & ~(size_t)7);
  double *far = (double *)(((size_t)bytes + 127) / 128 * 128);
  d[threadIdx.x] = far[0];
}

__global__ void opaqueStorage(int *out) {
  __shared__ union {
    char raw[4];
    int cells[64];
  } storage;
  ((int *)storage.raw)[threadIdx.x] = 1;
  __syncthreads();
  *out = storage.cells[63 - threadIdx.x];
}

__global__ void untouched(int *out, bool staged) {
  if (staged)
    atFileScope[threadIdx.x] = 1;
  *out = __nvvm_isspacep_shared(atFileScope);
}

__global__ void predicated(const int *in, int *out) {
  __shared__ __align__(16) int tile[64];
  unsigned to = __cvta_generic_to_shared(tile) + threadIdx.x * 16;
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0; @p cp.async.cg.shared.global [%0], [%1], 16; }" ::"r"(to), "l"(in), "r"(int(threadIdx.x < 16)));
  asm volatile("cp.async.wait_all;");
  __syncthreads();
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(*out) : "r"(to - threadIdx.x / 32 * 512));
}

__global__ void swapped(int *out) {
  __shared__ int a[64], b[64];
  int *from = a, *to = b, t = threadIdx.x;
  for (int d = 1; d < 64; d *= 2) {
    to[t] = from[t] + (t >= d ? from[t - d] : 0);
    __syncthreads();
    int *spare = from;
    from = to, to = spare;
  }
  *out = from[t];
}

__global__ void readOnlyView(int *out) {
  extern const __shared__ int view[];
  *out = view[0];
}

void host(void *p, bool staged) {
  acrossRows<<<1, 64>>>((float *)p);
  outsideAndBack<<<1, 64>>>((int *)p);
  wideAccessToBytes<<<1, 64, 1024>>>((float4 *)p);
  alignedByHand<<<1, 64, 520>>>((double *)p);
  opaqueStorage<<<1, 64>>>((int *)p);
  untouched<<<1, 64>>>((int *)p, false);
  untouched<<<1, 64>>>((int *)p, staged);
  predicated<<<1, 64>>>((int *)p, (int *)p);
  swapped<<<1, 64>>>((int *)p);
}
