// Each thread folds a subtree of a binary heap by recursion. The injected bug
// is a heap one node too large.
#include "workload.h"

constexpr int NODES = 2047, THREADS = 128;

__device__ unsigned foldHeap(const int *heap, int node, int nodes) {
  if (node >= nodes)
    return 0;
  unsigned left = foldHeap(heap, 2 * node + 1, nodes),
           right = foldHeap(heap, 2 * node + 2, nodes);
  return (left * 3 ^ right) + heap[node];
}

__global__ void folds(const int *in, unsigned *out, int nodes) {
  __shared__ int heap[NODES];
  for (int i = threadIdx.x; i < NODES; i += THREADS)
    heap[i] = in[i];
  __syncthreads();
  out[blockIdx.x * THREADS + threadIdx.x] =
      foldHeap(heap, 15 + threadIdx.x % 16, nodes);
}

static unsigned foldInput(const Input<int> &in, int node) {
  return node >= NODES
             ? 0
             : (foldInput(in, 2 * node + 1) * 3 ^ foldInput(in, 2 * node + 2)) +
                   in[node];
}

static void run(int overrun) {
  size_t blocks = scaled(4096);
  Input<int> in(NODES, 1, 1000);
  Buffer<unsigned> out(blocks * THREADS);
  measure(
      [&] { folds<<<blocks, THREADS>>>(in.data, out.data, NODES + overrun); });
  for (size_t i : samples(blocks * THREADS, 50))
    expect(out.at(i), foldInput(in, 15 + i % 16));
}
