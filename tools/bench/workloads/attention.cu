// Attention with an online softmax, over five tiles carved from dynamic memory
// by sizes that are arguments. The injected bug is one element too few.
#include "workload.h"

__global__ void attend(const float *q, const float *k, const float *v,
                       float *out, int n, int d, int keys, float scale) {
  extern __shared__ float pool[];
  int t = threadIdx.x, queries = blockDim.x;
  float *qs = pool, *os = qs + d * queries, *ks = os + d * queries;
  float *vs = ks + keys * d, *scores = vs + keys * d;
  int head = blockIdx.y * n * d, mine = head + (blockIdx.x * queries + t) * d;
  for (int x = 0; x < d; x++) {
    qs[x * queries + t] = q[mine + x];
    os[x * queries + t] = 0;
  }
  float top = -INFINITY, total = 0;
  for (int first = 0; first < n; first += keys) {
    for (int i = t; i < keys * d; i += queries) {
      ks[i] = k[head + first * d + i];
      vs[i] = v[head + first * d + i];
    }
    __syncthreads();
    float newTop = top;
    for (int y = 0; y < keys; y++) {
      float dot = 0;
      for (int x = 0; x < d; x++)
        dot += qs[x * queries + t] * ks[y * d + x];
      scores[y * queries + t] = dot * scale;
      newTop = fmaxf(newTop, dot * scale);
    }
    float fade = __expf(top - newTop);
    top = newTop;
    total *= fade;
    for (int y = 0; y < keys; y++)
      total += scores[y * queries + t] = __expf(scores[y * queries + t] - top);
    for (int x = 0; x < d; x++) {
      float sum = os[x * queries + t] * fade;
      for (int y = 0; y < keys; y++)
        sum += scores[y * queries + t] * vs[y * d + x];
      os[x * queries + t] = sum;
    }
    __syncthreads();
  }
  for (int x = 0; x < d; x++)
    out[mine + x] = os[x * queries + t] / total;
}

static void run(int overrun) {
  int heads = scaled(192), n = 256, d = 32, queries = 64, keys = 16;
  int size = heads * n * d, cells = 2 * d * (queries + keys) + keys * queries;
  float scale = 0.1f;
  Input<float> q(size, 1, 4), k(size, 2, 4), v(size, 3, 100);
  Buffer<float> out(size);
  measure([&] {
    attend<<<dim3(n / queries, heads), queries,
             (cells - overrun) * sizeof(float)>>>(q.data, k.data, v.data,
                                                  out.data, n, d, keys, scale);
  });
  for (size_t i : samples(size, 200)) {
    size_t head = i / (n * d) * n * d;
    double total = 0, sum = 0;
    for (int y = 0; y < n; y++) {
      int dot = 0;
      for (int x = 0; x < d; x++)
        dot += q[i / d * d + x] * k[head + y * d + x];
      total += exp(dot * scale);
      sum += exp(dot * scale) * v[head + y * d + i % d];
    }
    expect(out.at(i), sum / total, 0.01);
  }
}
