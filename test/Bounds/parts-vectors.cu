// A loop over a part in whole vectors passes its entry test, though the part is no longer than the loop's bound.
// RUN: %checked -O2 -mllvm -smemguard-parts -Rpass-analysis=smemguard %s -o /dev/null 2>&1 | FileCheck %s

typedef float Quad __attribute__((vector_size(16)));

template <int Extra>
__device__ __forceinline__ void sum(const Quad *in, Quad *out, int n, int quads) {
  extern __shared__ __align__(16) float pool[];
  float *first = pool, *second = pool + 4 * quads;
  for (int i = 4 * threadIdx.x; i < n; i += 1024) {
    *(Quad *)(first + i + Extra) = in[i];
    *(Quad *)(second + i) = in[i + 1];
  }
  __syncthreads();
  for (int i = 4 * threadIdx.x; i < n; i += 1024)
    out[i] = *(Quad *)(first + i + Extra) + *(Quad *)(second + i);
}

// CHECK: the entry test is {{.*}} quads >= ((n - 1) / 4) + 1 and
__global__ void exact(const Quad *in, Quad *out, int n, int quads) { sum<0>(in, out, n, quads); }
// CHECK: the entry test is {{.*}} quads >= ((n - 1) / 4) + 2 and
__global__ void oneFurther(const Quad *in, Quad *out, int n, int quads) { sum<4>(in, out, n, quads); }
