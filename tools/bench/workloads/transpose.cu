// Transpose through a padded static tile. The injected bug is a block one
// thread too wide.
#include "workload.h"

constexpr int TILE = 32, ROWS = 8;

__global__ void transpose(const float *in, float *out, int width, int height) {
  __shared__ float tile[TILE][TILE + 1];
  int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
  for (int j = 0; j < TILE; j += ROWS)
    if (x < width && y + j < height)
      tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * width + x];
  __syncthreads();
  x = blockIdx.y * TILE + threadIdx.x;
  y = blockIdx.x * TILE + threadIdx.y;
  for (int j = 0; j < TILE; j += ROWS)
    if (x < height && y + j < width)
      out[(y + j) * height + x] = tile[threadIdx.x][threadIdx.y + j];
}

static void run(int overrun) {
  int width = 12288, height = scaled(8192);
  Input<float> in(width * height, 1, 1 << 20);
  Buffer<float> out(width * height);
  measure([&] {
    transpose<<<dim3(width / TILE, height / TILE),
                dim3(TILE + overrun, ROWS)>>>(in.data, out.data, width, height);
  });
  for (size_t i : samples(width * height, 1000))
    expect(out.at(i), in[i % height * width + i / height]);
}
