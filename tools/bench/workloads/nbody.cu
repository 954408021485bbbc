// All-pairs gravity, a tile of bodies at a time in dynamic memory. The injected
// bug is one body too few.
#include "workload.h"

__global__ void accelerate(const float4 *bodies, float3 *out, int n) {
  extern __shared__ float4 tile[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 me = bodies[i];
  float3 sum = {0, 0, 0};
  for (int first = 0; first < n; first += blockDim.x) {
    tile[threadIdx.x] = bodies[first + threadIdx.x];
    __syncthreads();
#pragma unroll 8
    for (int j = 0; j < int(blockDim.x); j++) {
      float4 other = tile[j];
      float x = other.x - me.x, y = other.y - me.y, z = other.z - me.z;
      float inverse = rsqrtf(x * x + y * y + z * z + 1);
      float pull = other.w * inverse * inverse * inverse;
      sum.x += x * pull;
      sum.y += y * pull;
      sum.z += z * pull;
    }
    __syncthreads();
  }
  out[i] = sum;
}

static void run(int overrun) {
  int n = scaledSide(32768), threads = 128;
  Input<float> in(4 * n, 1, 100);
  Buffer<float3> out(n);
  measure([&] {
    accelerate<<<n / threads, threads, (threads - overrun) * sizeof(float4)>>>(
        (float4 *)in.data, out.data, n);
  });
  for (size_t i : samples(n, 30)) {
    double sum = 0;
    for (int j = 0; j < n; j++) {
      double d[3], squared = 1;
      for (int k = 0; k < 3; k++) {
        d[k] = in[4 * j + k] - in[4 * i + k];
        squared += d[k] * d[k];
      }
      sum += (d[0] + d[1] + d[2]) * in[4 * j + 3] / (squared * sqrt(squared));
    }
    float3 got = out.at(i);
    expect(got.x + got.y + got.z, sum, 0.1);
  }
}
