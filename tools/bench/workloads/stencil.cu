// A 2-D box filter whose radius is an argument, with its halo in dynamic
// memory. The injected bug is one element too few.
#include "workload.h"

__global__ void box(const float *in, float *out, int n, int radius) {
  extern __shared__ float tile[];
  int width = blockDim.x + 2 * radius, height = blockDim.y + 2 * radius;
  int left = blockIdx.x * blockDim.x, top = blockIdx.y * blockDim.y;
  for (int y = threadIdx.y; y < height; y += blockDim.y)
    for (int x = threadIdx.x; x < width; x += blockDim.x) {
      int gx = min(max(left + x - radius, 0), n - 1);
      int gy = min(max(top + y - radius, 0), n - 1);
      tile[y * width + x] = in[gy * n + gx];
    }
  __syncthreads();
  int cx = threadIdx.x + radius, cy = threadIdx.y + radius;
  float sum = 0;
  for (int dy = -radius; dy <= radius; dy++)
    for (int dx = -radius; dx <= radius; dx++)
      sum += tile[(cy + dy) * width + cx + dx];
  out[(top + threadIdx.y) * n + left + threadIdx.x] = sum;
}

static void run(int overrun) {
  int n = scaledSide(4096), radius = 4;
  dim3 block(32, 8), grid(n / block.x, n / block.y);
  int cells = (block.x + 2 * radius) * (block.y + 2 * radius);
  Input<float> in(n * n, 1, 256);
  Buffer<float> out(n * n);
  measure([&] {
    box<<<grid, block, (cells - overrun) * sizeof(float)>>>(in.data, out.data,
                                                            n, radius);
  });
  for (int i : samples(n * n, 1000)) {
    int sum = 0;
    for (int dy = -radius; dy <= radius; dy++)
      for (int dx = -radius; dx <= radius; dx++)
        sum += in[std::clamp(i / n + dy, 0, n - 1) * n +
                  std::clamp(i % n + dx, 0, n - 1)];
    expect(out.at(i), sum);
  }
}
