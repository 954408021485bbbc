// What the workloads share: inputs, timing and result checks.
//
// A workload reads launch counts from its standard input. For each it prints
// the median time of that many launches, in milliseconds, so that a driver can
// interleave several builds. At the end of the input it checks its result.
// With --inject it overruns a shared array by one. With --small it has a small
// grid. With -DRACY its barriers hold only a warp.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#ifdef DRIVER_API
#include <cuda.h>
#include <dlfcn.h>

/// Stands in for CUDA's, so that every launch bypasses the plugin's host side.
extern "C" cudaError_t cudaLaunchKernel(const void *stub, dim3 grid, dim3 block,
                                        void **arguments, size_t bytes,
                                        cudaStream_t stream) {
  static auto *launch = (decltype(cuLaunchKernel) *)dlsym(
      dlopen("libcuda.so.1", RTLD_LAZY), "cuLaunchKernel");
  cudaFunction_t kernel;
  if (cudaError_t error = cudaGetFuncBySymbol(&kernel, stub))
    return error;
  return cudaError_t(launch(kernel, grid.x, grid.y, grid.z, block.x, block.y,
                            block.z, bytes, stream, arguments, nullptr));
}
#endif

#ifdef RACY
#define __syncthreads() __syncwarp()
#endif

static bool isSmall;
inline int scaled(int count) { return isSmall ? count / 16 : count; }
inline int scaledSide(int length) { return isSmall ? length / 4 : length; }

/// Each workload defines this. Overrun is 1 with --inject, and otherwise 0.
static void run(int overrun);

inline void check(cudaError_t error) {
  if (error != cudaSuccess) {
    fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
    exit(2);
  }
}

inline void expect(double got, double want, double tolerance = 0) {
  if (!(fabs(got - want) <= tolerance)) {
    fprintf(stderr, "wrong result: %.9g, not %.9g\n", got, want);
    exit(3);
  }
}

__host__ __device__ inline unsigned noise(size_t i, unsigned seed) {
  unsigned x = unsigned(i) * 0x9e3779b1u + seed * 0x85ebca6bu;
  x = (x ^ x >> 16) * 0x7feb352du;
  x = (x ^ x >> 15) * 0x846ca68bu;
  return x ^ x >> 16;
}

/// Indices below n at which to check a result: both ends, then scattered.
inline std::vector<size_t> samples(size_t n, size_t count) {
  std::vector<size_t> at{0, n - 1};
  while (at.size() < count)
    at.push_back(noise(at.size(), 99) % n);
  return at;
}

template <class T> struct Buffer {
  T *data;
  explicit Buffer(size_t n) { check(cudaMalloc(&data, n * sizeof(T))); }
  Buffer(const Buffer &) = delete;
  ~Buffer() { cudaFree(data); }

  std::vector<T> read(size_t first, size_t n) const {
    std::vector<T> host(n);
    check(cudaMemcpy(host.data(), data + first, n * sizeof(T),
                     cudaMemcpyDeviceToHost));
    return host;
  }
  T at(size_t i) const { return read(i, 1)[0]; }
  void set(size_t i, T value) {
    check(cudaMemcpy(data + i, &value, sizeof value, cudaMemcpyHostToDevice));
  }
};

template <class T>
__global__ void fillInput(T *data, size_t n, unsigned seed, unsigned range) {
  size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < n)
    data[i] = T(int(noise(i, seed) % range));
}

/// Whole numbers below a range, which the host can work out without a copy.
template <class T> struct Input : Buffer<T> {
  unsigned seed, range;
  Input(size_t n, unsigned seed, unsigned range)
      : Buffer<T>(n), seed(seed), range(range) {
    fillInput<<<(n + 255) / 256, 256>>>(this->data, n, seed, range);
  }
  int operator[](size_t i) const { return noise(i, seed) % range; }
};

/// Checks c = a * b, all n by n and row-major.
template <class T, class U>
void expectProduct(const Buffer<T> &c, const Input<U> &a, const Input<U> &b,
                   size_t n) {
  for (size_t i : samples(n * n, 500)) {
    int sum = 0;
    for (size_t k = 0; k < n; k++)
      sum += a[i / n * n + k] * b[k * n + i % n];
    expect(c.at(i), sum);
  }
}

/// Checks that n elements of out, from first on, are those of in, sorted.
inline void expectSorted(const Buffer<int> &out, const Input<int> &in,
                         size_t first, size_t n) {
  std::vector<int> got = out.read(first, n);
  unsigned digest = 0;
  for (size_t i = 0; i < n; i++)
    digest += noise(got[i], 0) - noise(in[first + i], 0);
  expect(digest, 0);
  expect(std::is_sorted(got.begin(), got.end()), true);
}

template <class Launch> void measure(Launch launch) {
  launch();
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  puts("ready");
  fflush(stdout);
  for (int count; scanf("%d", &count) == 1 && count > 0;) {
    std::vector<cudaEvent_t> events(count + 1);
    for (cudaEvent_t &event : events)
      check(cudaEventCreate(&event));
    // The first launch is not timed: it keeps the card busy while the others
    // are queued.
    for (cudaEvent_t event : events) {
      launch();
      check(cudaEventRecord(event));
    }
    check(cudaDeviceSynchronize());
    std::vector<float> times(count);
    for (int i = 0; i < count; i++)
      check(cudaEventElapsedTime(&times[i], events[i], events[i + 1]));
    for (cudaEvent_t event : events)
      check(cudaEventDestroy(event));
    std::nth_element(times.begin(), times.begin() + count / 2, times.end());
    printf("%.6f\n", times[count / 2]);
    fflush(stdout);
  }
}

int main(int argc, char **argv) {
  isSmall = argc > 1 && !strcmp(argv[1], "--small");
  run(argc > 1 && !strcmp(argv[1], "--inject"));
}
