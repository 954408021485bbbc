// Each block squares an upper triangular matrix, in loops that start at the
// counter of the loop around them. The injected bug is a side one too long.
#include "workload.h"

constexpr int SIDE = 24;

__global__ void square(const int *in, int *out, int side) {
  __shared__ int matrix[SIDE * SIDE];
  for (int i = threadIdx.x; i < side * side; i += blockDim.x)
    matrix[i] = in[blockIdx.x * SIDE * SIDE + i];
  __syncthreads();
  int sum = 0;
  for (int i = 0; i < side; i++)
    for (int j = i; j < side; j++) {
      int entry = 0;
      for (int k = i; k < j; k++)
        entry += matrix[i * side + k] * matrix[k * side + j];
      sum += (entry + matrix[i * side + j]) ^ threadIdx.x;
    }
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

static void run(int overrun) {
  int blocks = scaled(1 << 12), threads = 64;
  Input<int> in((blocks + 1) * SIDE * SIDE, 1, 100);
  Buffer<int> out(blocks * threads);
  measure(
      [&] { square<<<blocks, threads>>>(in.data, out.data, SIDE + overrun); });
  for (size_t t : samples(blocks * threads, 100)) {
    auto at = [&](int row, int column) {
      return in[(t / threads * SIDE + row) * SIDE + column];
    };
    int sum = 0;
    for (int i = 0; i < SIDE; i++)
      for (int j = i; j < SIDE; j++) {
        int entry = at(i, j);
        for (int k = i; k < j; k++)
          entry += at(i, k) * at(k, j);
        sum += entry ^ t % threads;
      }
    expect(out.at(t), sum);
  }
}
