// Times the host's side of a launch through the plugin's wrapper, against the
// same launch made straight to CUDA. Build it with the plugin, with or without
// -smemguard-bounds:
//
//   smemguard-clang++ -O2 launch_overhead.cu -o launch_overhead -lcudart

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <dlfcn.h>
#include <vector>

constexpr int Words = 256, LaunchesInBatch = 200, Batches = 1001;

__global__ void mirror(int *Out, int Last) {
  extern __shared__ int Stage[Words];
  Stage[threadIdx.x] = threadIdx.x;
  __syncthreads();
  Out[threadIdx.x] = Stage[Last - threadIdx.x];
}

using LaunchCall = cudaError_t (*)(const void *, dim3, dim3, void **, size_t,
                                   cudaStream_t);

/// Nanoseconds a launch. A batch is short enough never to fill CUDA's queue.
static double timeBatch(LaunchCall Launch, void **Arguments) {
  auto Start = std::chrono::steady_clock::now();
  for (int I = 0; I != LaunchesInBatch; ++I)
    Launch((const void *)mirror, 1, 32, Arguments, Words * sizeof(int),
           nullptr);
  std::chrono::duration<double, std::nano> Span =
      std::chrono::steady_clock::now() - Start;
  cudaDeviceSynchronize();
  return Span.count() / LaunchesInBatch;
}

static double quantile(std::vector<double> Values, double Share) {
  std::sort(Values.begin(), Values.end());
  return Values[Share * (Values.size() - 1)];
}

int main() {
  // The plugin cannot see a call that is found at run time.
  auto Direct = (LaunchCall)dlsym(RTLD_NEXT, "cudaLaunchKernel");
  LaunchCall Wrapped = cudaLaunchKernel;
  if (!Direct || Direct == Wrapped) {
    fputs("build this with the plugin and the shared CUDA runtime\n", stderr);
    return 1;
  }
  int *Out, Last = 31;
  void *Arguments[] = {&Out, &Last};
  cudaMalloc(&Out, 32 * sizeof(int));
  timeBatch(Wrapped, Arguments);

  std::vector<double> Plain, Added;
  for (int Batch = 0; Batch != Batches; ++Batch) {
    // Each goes first in turn, so that drift favours neither.
    double Times[2];
    for (int Which : {Batch % 2, 1 - Batch % 2})
      Times[Which] = timeBatch(Which ? Wrapped : Direct, Arguments);
    Plain.push_back(Times[0]);
    Added.push_back(Times[1] - Times[0]);
  }
  if (cudaError_t Error = cudaGetLastError()) {
    fprintf(stderr, "%s\n", cudaGetErrorString(Error));
    return 1;
  }
  printf("a launch takes %.0f ns; the wrapper adds %.0f ns (quartiles %.0f and "
         "%.0f, %d pairs of %d launches)\n",
         quantile(Plain, 0.5), quantile(Added, 0.5), quantile(Added, 0.25),
         quantile(Added, 0.75), Batches, LaunchesInBatch);
}
