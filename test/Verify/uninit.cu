// A read of bytes that no thread has written is named if its value gets to global memory.
// RUN: %verify %s

template <bool Cleared>
__global__ void totals(const int *in, int *out) {
  __shared__ int total[4];
  int t = threadIdx.x;
  if (Cleared && t < 4)
    total[t] = 0;
  __syncthreads();
  atomicAdd(&total[t % 4], in[t]); // expected-warning {{thread (0,0,0) of block (0,0,0) updates bytes 0..3 (element 0) of 'total', which nothing has written}}
  __syncthreads();
  if (t < 4)
    out[t] = total[t];
}

template <bool Cleared>
__global__ void histogram(const int *in, int *out, int n, int bins) {
  extern __shared__ int counts[];
  for (int i = threadIdx.x; Cleared && i < bins; i += blockDim.x)
    counts[i] = 0;
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    if (in[i] >= 0)
      atomicAdd(&counts[in[i]], 1);
  __syncthreads();
  for (int i = threadIdx.x; i < bins; i += blockDim.x)
    out[i] = counts[i]; // expected-warning {{of 'counts', which nothing has written}}
}

__global__ void sums(const float *in, float *out) {
  __shared__ float sum[32];
  sum[threadIdx.x] += in[threadIdx.x]; // expected-warning {{of 'sum', which nothing has written}}
  __syncthreads();
  out[threadIdx.x] = sum[31 - threadIdx.x];
}

__global__ void dot(const float *in, float *out, int n) {
  __shared__ float sum[4];
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    sum[threadIdx.x] += in[i]; // expected-warning {{of 'sum', which nothing has written}}
  for (unsigned s = 2; s; s /= 2) {
    __syncthreads();
    if (threadIdx.x < s)
      sum[threadIdx.x] += sum[threadIdx.x + s];
  }
  if (threadIdx.x == 0)
    *out = sum[0];
}

__global__ void lastHalo(const float *in, float *out, int n) {
  __shared__ float window[33];
  int t = threadIdx.x, i = blockIdx.x * 32 + t;
  window[t] = in[i];
  if (t == 0 && i + 32 < n)
    window[32] = in[i + 32];
  __syncthreads();
  out[i] = window[t] + window[t + 1]; // expected-warning {{thread (31,0,0) of block (1,0,0) reads bytes 128..131 (element 32)}}
}

__global__ void dropped(const int *in, int *out) {
  __shared__ int part[33], byData[32], byIndex[32];
  int t = threadIdx.x;
  part[t] = in[t];
  if (in[t])
    byData[t] = 1;
  byIndex[in[t]] = 1;
  __syncthreads();
  int next = part[t + 1];
  out[t] = (t < 31 ? next : 0) + byData[t] + byIndex[t];
}

void launch(int *p, float *f, int n, int bins) {
  totals<true><<<1, 64>>>(p, p);
  totals<false><<<1, 64>>>(p, p);
  histogram<true><<<1, 64, bins * sizeof(int)>>>(p, p, n, bins);
  histogram<false><<<1, 64, bins * sizeof(int)>>>(p, p, n, bins);
  sums<<<1, 32>>>(f, f);
  dot<<<1, 4>>>(f, f, 16);
  lastHalo<<<2, 32>>>(f, f, 64);
  dropped<<<1, 32>>>(p, p);
}
