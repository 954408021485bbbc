// CUB's device-wide prefix sum. The injected bug needs -DINJECT.
#include "cub-workload.h"
#include <cub/device/device_scan.cuh>

static void run(int) {
  int n = scaled(1 << 26);
  Input<int> in(n, 1, 16);
  Buffer<int> out(n);
  measureWithScratch([&](void *scratch, size_t &bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, in.data, out.data, n);
  });
  std::vector<size_t> points = samples(n, 1000);
  std::sort(points.begin(), points.end());
  size_t done = 0, sum = 0;
  for (size_t point : points) {
    while (done <= point)
      sum += in[done++];
    expect(out.at(point), sum);
  }
}
