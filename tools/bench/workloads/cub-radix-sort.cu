// CUB's device-wide radix sort. The injected bug needs -DINJECT.
#include "cub-workload.h"
#include <cub/device/device_radix_sort.cuh>

static void run(int) {
  int n = scaled(1 << 24);
  Input<int> in(n, 1, 1 << 30);
  Buffer<int> out(n);
  measureWithScratch([&](void *scratch, size_t &bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, in.data, out.data, n);
  });
  expectSorted(out, in, 0, n);
}
