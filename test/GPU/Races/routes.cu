// Cooperative grids, graphs and concurrent streams keep their results under the shadow checks, and each has its race reported.
// BUILD: %clang %toolkit -O2 -mllvm -smemguard-races -mllvm -smemguard-uninit -w %s -o %t %cudart
// RUN: env -u CUDA_DEVICE_MAX_CONNECTIONS %t 2>&1 | count 0
// RUN: not env -u CUDA_DEVICE_MAX_CONNECTIONS %t bugs 2>&1 | FileCheck %s --implicit-check-not=failed --implicit-check-not='not checked'

#include "../Launch/Inputs/require.h"
#include <cooperative_groups.h>

constexpr int Block = 256;
__device__ unsigned Counted, Started;

/// The places come from memory, so every block is checked.
#define COUNT_THREADS(Name)                  \
  __shared__ unsigned Name[Block];           \
  atomicExch(&Name[Places[threadIdx.x]], 1); \
  if (!Bug)                                  \
    __syncthreads();                         \
  atomicAdd(&Counted, Name[Places[(threadIdx.x + 32) % Block]])

// CHECK-DAG: smemguard: race: {{.*}}'inGrid[
__global__ void cooperative(const int *Places, bool Bug) {
  cooperative_groups::this_grid().sync();
  COUNT_THREADS(inGrid);
  cooperative_groups::this_grid().sync();
}

// CHECK-DAG: smemguard: race: {{.*}}'inCapture[
__global__ void captured(const int *Places, bool Bug) { COUNT_THREADS(inCapture); }

// CHECK-DAG: smemguard: race: {{.*}}'inNode[
__global__ void node(const int *Places, bool Bug) { COUNT_THREADS(inNode); }

// It ends only if all the streams run at once, each with its shadow in use.
// CHECK-DAG: smemguard: race: {{.*}}'inStream[
__global__ void concurrent(const int *Places, bool Bug, unsigned Streams) {
  if (!threadIdx.x)
    for (atomicAdd(&Started, 1); atomicAdd(&Started, 0) < Streams * gridDim.x;)
      ;
  __syncthreads();
  COUNT_THREADS(inStream);
}

int main(int Argc, char **) {
  bool Bug = Argc > 1;
  int *Places, Order[Block];
  for (int I = 0; I != Block; ++I)
    Order[I] = I * 7 % Block;
  CUDA(cudaMalloc(&Places, sizeof Order));
  CUDA(cudaMemcpy(Places, Order, sizeof Order, cudaMemcpyHostToDevice));
  void *Arguments[] = {&Places, &Bug};
  unsigned Expected = 0;
  auto Finish = [&](unsigned Blocks) {
    unsigned Count;
    CUDA(cudaDeviceSynchronize());
    CUDA(cudaMemcpyFromSymbol(&Count, Counted, sizeof Count));
    REQUIRE(Bug || Count == (Expected += Blocks * Block));
  };

  // The program's first launch is into a capture.
  cudaGraph_t Graph;
  cudaGraphExec_t Executable;
  CUDA(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  captured<<<100, Block, 0, cudaStreamPerThread>>>(Places, Bug);
  CUDA(cudaStreamEndCapture(cudaStreamPerThread, &Graph));
  cudaGraphNode_t Node;
  cudaKernelNodeParams Launch{(void *)node, 50, Block, 0, Arguments};
  CUDA(cudaGraphAddKernelNode(&Node, Graph, nullptr, 0, &Launch));
  CUDA(cudaGraphInstantiate(&Executable, Graph));
  for (int Again = 0; Again != 3; ++Again) {
    CUDA(cudaGraphLaunch(Executable, nullptr));
    Finish(150);
  }

  cudaDeviceProp Card;
  CUDA(cudaGetDeviceProperties(&Card, 0));
  int Full = Card.maxThreadsPerMultiProcessor / Block * Card.multiProcessorCount;
  CUDA(cudaLaunchCooperativeKernel(cooperative, Full, Block, Arguments));
  Finish(Full);

  cudaStream_t Streams[4];
  for (cudaStream_t &Stream : Streams)
    CUDA(cudaStreamCreateWithFlags(&Stream, cudaStreamNonBlocking));
  for (cudaStream_t &Stream : Streams)
    concurrent<<<8, Block, 0, Stream>>>(Places, Bug && &Stream == &Streams[2], 4);
  Finish(32);
}
