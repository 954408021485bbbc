// A depth-first search whose nodes and levels come off a stack in shared
// memory, so that no index can be proved. The injected bug is one start node
// past the last.
#include "workload.h"

constexpr int NODES = 1024, DEPTH = 8, THREADS = 128;

__global__ void search(const int *edges, const int *starts, int *out) {
  __shared__ short children[2 * NODES];
  __shared__ short nodes[THREADS][DEPTH + 2], levels[THREADS][DEPTH + 2];
  __shared__ int sums[THREADS][DEPTH + 1];
  int t = threadIdx.x, i = blockIdx.x * THREADS + t;
  for (int edge = t; edge < 2 * NODES; edge += THREADS)
    children[edge] = edges[edge];
  __syncthreads();
  nodes[t][0] = starts[i];
  levels[t][0] = 0;
  sums[t][0] = 0;
  int longest = 0;
  for (int top = 1; top;) {
    top--;
    int node = nodes[t][top], level = levels[t][top];
    int sum = sums[t][level] + node;
    if (level == DEPTH) {
      longest = max(longest, sum);
      continue;
    }
    sums[t][level + 1] = sum;
    for (int side = 0; side < 2; side++, top++) {
      nodes[t][top] = children[2 * node + side];
      levels[t][top] = level + 1;
    }
  }
  out[i] = longest;
}

static int longestPath(const Input<int> &edges, int node, int level) {
  if (level == DEPTH)
    return node;
  return node + std::max(longestPath(edges, edges[2 * node], level + 1),
                         longestPath(edges, edges[2 * node + 1], level + 1));
}

static void run(int overrun) {
  int n = scaled(1 << 19);
  Input<int> edges(2 * NODES, 1, NODES), starts(n, 2, NODES);
  Buffer<int> out(n);
  if (overrun)
    starts.set(n / 2, NODES);
  measure([&] {
    search<<<n / THREADS, THREADS>>>(edges.data, starts.data, out.data);
  });
  for (size_t i : samples(n, 1000))
    expect(out.at(i), longestPath(edges, starts[i], 0));
}
