// Each thread sums part of a table's row, and reads both the row and the length
// from memory. The injected bug is one length past the end of the last row.
#include "workload.h"

constexpr int ROWS = 48, COLUMNS = 129;

__global__ void sumRows(const int *entries, const int *rows, const int *lengths,
                        int *out) {
  __shared__ int table[ROWS * COLUMNS];
  for (int i = threadIdx.x; i < ROWS * COLUMNS; i += blockDim.x)
    table[i] = entries[i];
  __syncthreads();
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int row = rows[i], length = lengths[i], sum = 0;
  for (int column = 0; column < length; column++)
    sum += table[row * COLUMNS + column] ^ column;
  out[i] = sum;
}

static void run(int overrun) {
  int n = scaled(1 << 23);
  Input<int> entries(ROWS * COLUMNS, 1, 1000), rows(n, 2, ROWS),
      lengths(n, 3, COLUMNS + 1);
  Buffer<int> out(n);
  if (overrun) {
    rows.set(n / 2, ROWS - 1);
    lengths.set(n / 2, COLUMNS + 1);
  }
  measure([&] {
    sumRows<<<n / 1024, 1024>>>(entries.data, rows.data, lengths.data,
                                out.data);
  });
  for (size_t i : samples(n, 1000)) {
    int sum = 0;
    for (int column = 0; column < lengths[i]; column++)
      sum += entries[rows[i] * COLUMNS + column] ^ column;
    expect(out.at(i), sum);
  }
}
