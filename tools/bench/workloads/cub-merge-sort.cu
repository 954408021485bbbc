// CUB's device-wide merge sort. The injected bug needs -DINJECT.
#include "cub-workload.h"
#include <cub/device/device_merge_sort.cuh>

struct Less {
  __device__ bool operator()(int a, int b) const { return a < b; }
};

static void run(int) {
  int n = scaled(1 << 23);
  Input<int> in(n, 1, 1 << 30);
  Buffer<int> out(n);
  measureWithScratch([&](void *scratch, size_t &bytes) {
    return cub::DeviceMergeSort::SortKeysCopy(scratch, bytes, in.data, out.data,
                                              n, Less());
  });
  expectSorted(out, in, 0, n);
}
