// Motion search: a nest of loops that fills its registers, and keeps each
// thread's best matches sorted in shared memory. The injected bug is a list
// with room for one match less.
#include "workload.h"

constexpr int THREADS = 128;

struct Search {
  int width, patch, reach, keep;
};

template <class Patch, class Frame>
__host__ __device__ int distance(const Patch &patch, const Frame &frame,
                                 Search s, int left, int corner) {
  int sum = 0;
  for (int y = 0; y < s.patch; y++)
    for (int x = 0; x < s.patch; x++)
      sum += abs(patch(y, left + x) - frame[corner + y * s.width + x]);
  return sum;
}

__global__ void match(const int *now, const int *before, int *out, Search s) {
  extern __shared__ int strip[];
  int t = threadIdx.x, span = THREADS + s.patch;
  int first = blockIdx.y * s.width + blockIdx.x * THREADS;
  int *best = strip + s.patch * span + t * s.keep;
  for (int i = t; i < s.patch * span; i += THREADS)
    strip[i] = now[first + i / span * s.width + i % span];
  __syncthreads();
  auto patch = [&](int y, int x) { return strip[y * span + x]; };
  int count = 0;
  for (int dy = 0; dy < s.reach; dy++)
    for (int dx = 0; dx < s.reach; dx++) {
      int cost = distance(patch, before, s, t, first + t + dy * s.width + dx);
      if (count == s.keep && cost >= best[count - 1])
        continue;
      int at = count < s.keep ? count++ : count - 1;
      for (; at && best[at - 1] > cost; at--)
        best[at] = best[at - 1];
      best[at] = cost;
    }
  out[first + t] = best[count - 1];
}

static void run(int overrun) {
  Search s{2048, 4, 8, 5};
  int rows = scaled(512), n = rows * s.width;
  int padded = n + (s.patch + s.reach) * s.width;
  Input<int> now(padded, 1, 256), before(padded, 2, 256);
  Buffer<int> out(n);
  int words = s.patch * (THREADS + s.patch) + THREADS * s.keep - overrun;
  measure([&] {
    match<<<dim3(s.width / THREADS, rows), THREADS, words * sizeof(int)>>>(
        now.data, before.data, out.data, s);
  });
  auto patch = [&](int y, int x) { return now[y * s.width + x]; };
  for (int i : samples(n, 200)) {
    std::vector<int> costs;
    for (int dy = 0; dy < s.reach; dy++)
      for (int dx = 0; dx < s.reach; dx++)
        costs.push_back(distance(patch, before, s, i, i + dy * s.width + dx));
    std::sort(costs.begin(), costs.end());
    expect(out.at(i), costs[s.keep - 1]);
  }
}
