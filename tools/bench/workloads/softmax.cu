// Softmax of rows cached in dynamic memory, with block reductions through a
// static array. The injected bug is one element too few.
#include "workload.h"

template <class Op> __device__ float warpReduce(float value, Op op) {
  for (int offset = 16; offset > 0; offset /= 2)
    value = op(value, __shfl_xor_sync(~0u, value, offset));
  return value;
}

template <class Op>
__device__ float blockReduce(float value, float neutral, Op op) {
  __shared__ float partial[32];
  unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  value = warpReduce(value, op);
  if (lane == 0)
    partial[warp] = value;
  __syncthreads();
  return warpReduce(lane < blockDim.x / 32 ? partial[lane] : neutral, op);
}

__global__ void softmax(const float *in, float *out, int columns) {
  extern __shared__ float row[];
  in += size_t(blockIdx.x) * columns;
  out += size_t(blockIdx.x) * columns;
  float top = -INFINITY, sum = 0;
  for (int i = threadIdx.x; i < columns; i += blockDim.x) {
    row[i] = in[i];
    top = fmaxf(top, row[i]);
  }
  top =
      blockReduce(top, -INFINITY, [](float a, float b) { return fmaxf(a, b); });
  for (int i = threadIdx.x; i < columns; i += blockDim.x) {
    row[i] = __expf(row[i] - top);
    sum += row[i];
  }
  sum = blockReduce(sum, 0, [](float a, float b) { return a + b; });
  for (int i = threadIdx.x; i < columns; i += blockDim.x)
    out[i] = row[i] / sum;
}

static void run(int overrun) {
  int rows = scaled(32768), columns = 3000;
  Input<float> in(rows * columns, 1, 8);
  Buffer<float> out(rows * columns);
  measure([&] {
    softmax<<<rows, 256, (columns - overrun) * sizeof(float)>>>(
        in.data, out.data, columns);
  });
  for (size_t i : samples(rows * columns, 300)) {
    double sum = 0;
    for (int j = 0; j < columns; j++)
      sum += exp(in[i / columns * columns + j]);
    expect(out.at(i) * sum / exp(in[i]), 1, 1e-4);
  }
}
