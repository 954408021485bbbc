// Each thread keeps its 32 nearest neighbours in registers, and so takes over a
// hundred. The injected bug is a row that is stored one too far.
#include "workload.h"

constexpr int TILE = 256, KEPT = 32, TILES = 8;

__global__ void nearest(const float *points, float *out, int tiles, int shift) {
  __shared__ float tile[TILE][3];
  int t = threadIdx.x, mine = blockIdx.x * TILE + t, names[KEPT] = {};
  float x = points[3 * mine], y = points[3 * mine + 1],
        z = points[3 * mine + 2], best[KEPT];
  for (float &distance : best)
    distance = 1e9f;
  for (int first = 0; first < tiles * TILE; first += TILE) {
    for (int axis = 0; axis < 3; axis++)
      tile[t + shift][axis] = points[3 * (first + t) + axis];
    __syncthreads();
    for (int j = 0; j < TILE; j++) {
      float dx = x - tile[j][0], dy = y - tile[j][1], dz = z - tile[j][2],
            distance = dx * dx + dy * dy + dz * dz;
      int name = first + j;
      if (distance >= best[KEPT - 1])
        continue;
#pragma unroll
      for (int i = 0; i < KEPT; i++)
        if (distance < best[i]) {
          float farther = best[i];
          int other = names[i];
          best[i] = distance, names[i] = name;
          distance = farther, name = other;
        }
    }
    __syncthreads();
  }
  float sum = 0;
  for (int i = 0; i < KEPT; i++)
    sum += best[i] + (names[i] < 0);
  out[mine] = sum;
}

static void run(int overrun) {
  size_t blocks = scaledSide(264), n = blocks * TILE;
  Input<float> points(3 * n + 3, 1, 100);
  Buffer<float> out(n + 1);
  measure([&] {
    nearest<<<blocks, TILE>>>(points.data, out.data, TILES, overrun);
  });
  for (size_t i : samples(n, 20)) {
    std::vector<int> distances(TILES * TILE);
    for (size_t j = 0; j < distances.size(); j++)
      for (int axis = 0; axis < 3; axis++)
        distances[j] += (points[3 * i + axis] - points[3 * j + axis]) *
                        (points[3 * i + axis] - points[3 * j + axis]);
    std::sort(distances.begin(), distances.end());
    int sum = 0;
    for (int k = 0; k < KEPT; k++)
      sum += distances[k];
    expect(out.at(i), sum);
  }
}
