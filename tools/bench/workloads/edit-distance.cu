// Dynamic programming by anti-diagonals, three of which rotate through a static
// array. The injected bug is a length one too large.
#include "workload.h"

constexpr int LONGEST = 128;

__global__ void distance(const char *as, const char *bs, int *out, int n) {
  __shared__ char a[LONGEST], b[LONGEST];
  __shared__ int diagonals[3][LONGEST + 1];
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    a[i] = as[blockIdx.x * n + i];
    b[i] = bs[blockIdx.x * n + i];
  }
  __syncthreads();
  for (int d = 0; d <= 2 * n; d++) {
    int *now = diagonals[d % 3], *last = diagonals[(d + 2) % 3];
    int *before = diagonals[(d + 1) % 3];
    for (int i = max(0, d - n) + threadIdx.x; i <= min(d, n); i += blockDim.x) {
      int j = d - i;
      if (i == 0 || j == 0)
        now[i] = d;
      else
        now[i] = min(min(last[i - 1], last[i]) + 1,
                     before[i - 1] + (a[i - 1] != b[j - 1]));
    }
    __syncthreads();
  }
  if (threadIdx.x == 0)
    out[blockIdx.x] = diagonals[2 * n % 3][n];
}

static void run(int overrun) {
  int n = LONGEST + overrun, pairs = scaled(8192);
  Input<char> a(n * pairs, 1, 4), b(n * pairs, 2, 4);
  Buffer<int> out(pairs);
  measure([&] { distance<<<pairs, 128>>>(a.data, b.data, out.data, n); });
  for (size_t pair : samples(pairs, 100)) {
    std::vector<int> last(n + 1), row(n + 1);
    for (int i = 0; i <= n; i++, last.swap(row))
      for (int j = 0; j <= n; j++)
        row[j] = !i || !j ? i + j
                          : std::min({last[j] + 1, row[j - 1] + 1,
                                      last[j - 1] + (a[pair * n + i - 1] !=
                                                     b[pair * n + j - 1])});
    expect(out.at(pair), last[n]);
  }
}
