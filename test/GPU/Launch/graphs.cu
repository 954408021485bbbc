// Captured launches and kernel nodes get their bytes, once.
// BUILD: %clang %toolkit -O2 %bounds %s -o %t %cudart
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=smemguard
// CHECK: passed

#include "Inputs/kernels.h"

int main() {
  Result R;
  const unsigned Sum = TableBytes + RestBytes;
  cudaStream_t Stream;
  cudaGraph_t Graph;
  cudaGraphExec_t Executable;
  cudaGraphNode_t Node;
  CUDA(cudaStreamCreate(&Stream));
  auto Replay = [&] {
    CUDA(cudaGraphLaunch(Executable, Stream));
    return R.take(Stream);
  };
  auto Run = [&] {
    CUDA(cudaGraphInstantiate(&Executable, Graph));
    return Replay();
  };

  // The program's very first launch is under the strictest capture.
  CUDA(cudaStreamBeginCapture(Stream, cudaStreamCaptureModeGlobal));
  both<0><<<1, Threads, RestBytes, Stream>>>(R.Out);
  CUDA(cudaStreamEndCapture(Stream, &Graph));
  REQUIRE(Run() == Sum && Replay() == Sum);

  size_t Count = 1;
  cudaKernelNodeParams Read;
  CUDA(cudaGraphGetNodes(Graph, &Node, &Count));
  CUDA(cudaGraphKernelNodeGetParams(Node, &Read));
  REQUIRE(Read.sharedMemBytes == RestBytes);
  CUDA(cudaGraphKernelNodeSetParams(Node, &Read));
  REQUIRE(Run() == Sum);

  cudaKernelNodeParams Params{(void *)both<1>, 1, Threads, RestBytes, R.Arguments};
  CUDA(cudaGraphCreate(&Graph, 0));
  CUDA(cudaGraphAddKernelNode(&Node, Graph, nullptr, 0, &Params));
  REQUIRE(Run() == Sum);
  Params.sharedMemBytes += 16;
  CUDA(cudaGraphExecKernelNodeSetParams(Executable, Node, &Params));
  REQUIRE(Replay() == Sum + 16);

  cudaGraphNodeParams Any{cudaGraphNodeTypeKernel};
  Any.kernel.func = (void *)both<2>;
  Any.kernel.gridDim = dim3(1);
  Any.kernel.blockDim = dim3(Threads);
  Any.kernel.sharedMemBytes = RestBytes;
  Any.kernel.kernelParams = R.Arguments;
  CUDA(cudaGraphCreate(&Graph, 0));
  CUDA(cudaGraphAddNode(&Node, Graph, nullptr, nullptr, 0, &Any));
  REQUIRE(Run() == Sum);
  Any.kernel.sharedMemBytes += 16;
  CUDA(cudaGraphNodeSetParams(Node, &Any));
  REQUIRE(Run() == Sum + 16);
  Any.kernel.sharedMemBytes += 16;
  CUDA(cudaGraphExecNodeSetParams(Executable, Node, &Any));
  REQUIRE(Replay() == Sum + 32);
  puts("passed");
}
