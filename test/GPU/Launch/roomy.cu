// A kernel whose registers were overestimated takes 1024 threads by every route, and smaller blocks get its roomy copy.
// BUILD: %stock %toolkit -O2 -DUNCHECKED_UNIT -c %s -o %t.o
// BUILD: %stock %toolkit -O2 %s %t.o -o %t.stock %cudart
// BUILD: %clang %toolkit -O2 %bounds -DCHECKED %s %t.o -o %t %cudart
// BUILD: %clang %toolkit -O2 %bounds -DCHECKED -g -DCUDA_API_PER_THREAD_DEFAULT_STREAM %s %t.o -o %t.per-thread %cudart
// BUILD: %clang %toolkit -O2 %bounds -DCHECKED -fgpu-rdc %s %t.o -o %t.rdc %cudart
// RUN: for program in %t.stock %t %t.per-thread %t.rdc; do $program 2>&1 | FileCheck %s --implicit-check-not=smemguard || exit 1; done
// RUN: for block in 256 1024; do not %t $block 2>&1 | FileCheck %s --check-prefix=FAULT -DBLOCK=$block || exit 1; done
// CHECK: passed

#include "Inputs/require.h"
#include <cuda.h>
#include <dlfcn.h>

cudaError_t launchUnseen(const void *Kernel, int Block, void **Arguments, size_t Bytes);
const void *kernelOfNode(cudaGraph_t Graph);

#ifdef UNCHECKED_UNIT
cudaError_t launchUnseen(const void *Kernel, int Block, void **Arguments, size_t Bytes) {
  return cudaLaunchKernel(Kernel, 1, Block, Arguments, Bytes);
}

const void *kernelOfNode(cudaGraph_t Graph) {
  cudaGraphNode_t Node;
  size_t Count = 1;
  cudaKernelNodeParams Parameters;
  CUDA(cudaGraphGetNodes(Graph, &Node, &Count));
  CUDA(cudaGraphKernelNodeGetParams(Node, &Parameters));
  return Parameters.func;
}
#else
constexpr int Terms = 96, Words = 16384, Bytes = Words * sizeof(unsigned);

struct Results {
  unsigned Sums[1024];
  /// The address of a local variable, which spills move.
  size_t Frame;
};

// As written all the terms are alive at once; ptxas adds each as it comes.
static __global__ void gather(Results *Out, unsigned Step) {
  extern __shared__ unsigned Table[];
  for (unsigned I = threadIdx.x; I < Words; I += blockDim.x)
    Table[I] = I;
  __syncthreads();
  unsigned Values[Terms], Sum = 0;
#pragma unroll
  for (int I = 0; I != Terms; ++I)
    // FAULT:      smemguard: out-of-bounds: 4-byte read past the end of 'Table'
    // FAULT-NEXT: roomy.cu:[[#@LINE+1]]:{{.*}} in gather(Results*, unsigned int),
    Values[I] = Table[threadIdx.x * Step + I];
#pragma unroll
  for (int I = 0; I != Terms; ++I)
    Sum = Sum * 3 + Values[I];
  Out->Sums[threadIdx.x] = Sum;
  char Local;
  Out->Frame = __cvta_generic_to_local(&Local);
}

static Results *Out;
static unsigned Step = 1;
static void *Arguments[] = {&Out, &Step};

/// Checks the sums of the last launch, and returns its frame.
static size_t finish(int Block) {
  CUDA(cudaGetLastError());
  CUDA(cudaDeviceSynchronize());
  unsigned Sum = 0;
  for (int I = 0; I != Terms; ++I)
    Sum = Sum * 3 + Block - 1 + I;
  REQUIRE(Out->Sums[Block - 1] == Sum);
  Out->Sums[Block - 1] = 0;
  return Out->Frame;
}

/// Returns the frame of the copy that the runtime chooses for every route.
static size_t launchSeen(unsigned Block) {
  // FAULT: launched at {{.*}}roomy.cu:[[#@LINE+1]] as <<<1, [[BLOCK]], 65536>>>
  gather<<<1, Block, Bytes>>>(Out, Step);
  size_t Frame = finish(Block);

  cudaLaunchConfig_t Config{1, Block, Bytes};
  CUDA(cudaLaunchKernelEx(&Config, gather, Out, Step));
  REQUIRE(finish(Block) == Frame);
  int Blocks;
  CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&Blocks, gather, Block, Bytes));
  REQUIRE(Blocks > 0);

  cudaGraph_t Graph, Outer, Captured;
  cudaGraphNode_t Node, Child;
  cudaGraphExec_t Executable;
  auto Run = [&] {
    CUDA(cudaGraphLaunch(Executable, nullptr));
    return finish(Block);
  };
  cudaKernelNodeParams Parameters{(void *)gather, 1, Block, Bytes, Arguments};
  CUDA(cudaGraphCreate(&Graph, 0));
  CUDA(cudaGraphAddKernelNode(&Node, Graph, nullptr, 0, &Parameters));
  CUDA(cudaGraphKernelNodeGetParams(Node, &Parameters));
  CUDA(cudaGraphKernelNodeSetParams(Node, &Parameters));
  CUDA(cudaGraphInstantiate(&Executable, Graph));
  REQUIRE(Run() == Frame && kernelOfNode(Graph) == (void *)gather);
  Parameters.kernelParams = Arguments;
  CUDA(cudaGraphExecKernelNodeSetParams(Executable, Node, &Parameters));
  REQUIRE(Run() == Frame);

  CUDA(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  CUDA(cudaLaunchKernel(gather, 1, Block, Arguments, Bytes));
#else
  gather<<<1, Block, Bytes, cudaStreamPerThread>>>(Out, Step);
#endif
  CUDA(cudaStreamEndCapture(cudaStreamPerThread, &Captured));
  cudaGraphExecUpdateResultInfo Result;
  CUDA(cudaGraphExecUpdate(Executable, Captured, &Result));
  REQUIRE(Run() == Frame && kernelOfNode(Captured) == (void *)gather);

  CUDA(cudaGraphCreate(&Outer, 0));
  CUDA(cudaGraphAddChildGraphNode(&Child, Outer, nullptr, 0, Captured));
  cudaGraphInstantiateParams Options{};
  CUDA(cudaGraphInstantiateWithParams(&Executable, Outer, &Options));
  REQUIRE(Run() == Frame);
  return Frame;
}

int main(int Argc, char **Argv) {
  CUDA(cudaMallocHost(&Out, sizeof *Out));
  CUDA(cudaFuncSetAttribute(gather, cudaFuncAttributeMaxDynamicSharedMemorySize, Bytes));
  CUDA(cudaFuncSetCacheConfig(gather, cudaFuncCachePreferShared));
  if (Argc > 1) {
    Step = 100;
    launchSeen(atoi(Argv[1]));
  }

  CUDA(launchUnseen((void *)gather, 1024, Arguments, Bytes));
  size_t Own = finish(1024);
  cudaFunction_t Function;
  CUDA(cudaGetFuncBySymbol(&Function, (void *)gather));
  auto *Launch = (decltype(cuLaunchKernel) *)dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuLaunchKernel");
  REQUIRE(!Launch(Function, 1, 1, 1, 1024, 1, 1, Bytes, nullptr, Arguments, nullptr));
  REQUIRE(finish(1024) == Own && launchSeen(1024) == Own);

  [[maybe_unused]] size_t Small = launchSeen(256);
#ifdef CHECKED
  cudaFuncAttributes Attributes;
  CUDA(cudaFuncGetAttributes(&Attributes, gather));
  REQUIRE(Small != Own && Attributes.maxThreadsPerBlock < 1024);
#endif
  puts("passed");
}
#endif
