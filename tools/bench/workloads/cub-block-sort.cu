// CUB's block load, radix sort and store, sharing a union in dynamic memory.
// The injected bug is one key too few.
#include "workload.h"
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_store.cuh>

constexpr int THREADS = 256, ITEMS = 11, TILE = THREADS * ITEMS;
using Load = cub::BlockLoad<int, THREADS, ITEMS, cub::BLOCK_LOAD_TRANSPOSE>;
using Sort = cub::BlockRadixSort<int, THREADS, ITEMS>;
using Store = cub::BlockStore<int, THREADS, ITEMS, cub::BLOCK_STORE_TRANSPOSE>;

union Storage {
  Load::TempStorage load;
  Sort::TempStorage sort;
  Store::TempStorage store;
};

__global__ __launch_bounds__(THREADS) void sortTiles(const int *in, int *out) {
  extern __shared__ __align__(16) char raw[];
  auto &storage = *reinterpret_cast<Storage *>(raw);
  int keys[ITEMS];
  Load(storage.load).Load(in + blockIdx.x * TILE, keys);
  __syncthreads();
  Sort(storage.sort).Sort(keys);
  __syncthreads();
  Store(storage.store).Store(out + blockIdx.x * TILE, keys);
}

static void run(int overrun) {
  int blocks = scaled(8192);
  Input<int> in(blocks * TILE, 1, 1 << 30);
  Buffer<int> out(blocks * TILE);
  size_t bytes = overrun ? (TILE - 1) * sizeof(int) : sizeof(Storage);
  measure([&] { sortTiles<<<blocks, THREADS, bytes>>>(in.data, out.data); });
  for (size_t block : samples(blocks, 100))
    expectSorted(out, in, block * TILE, TILE);
}
