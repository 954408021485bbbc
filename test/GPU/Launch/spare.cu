// A kernel whose registers were overestimated still takes 1024 threads by every route, and is still checked.
// BUILD: %stock %toolkit -O2 %s -o %t.stock %cudart
// BUILD: %clang %toolkit -O2 %bounds -DCHECKED %s -o %t %cudart
// BUILD: %clang %toolkit -O2 %bounds -DCHECKED -g -DCUDA_API_PER_THREAD_DEFAULT_STREAM %s -o %t.per-thread %cudart
// BUILD: %clang %toolkit -O2 %bounds -DCHECKED -fgpu-rdc %s -o %t.rdc %cudart
// RUN: for program in %t.stock %t %t.per-thread %t.rdc; do $program 2>&1 | FileCheck %s --implicit-check-not=smemguard || exit 1; done
// RUN: not %t fault 2>&1 | FileCheck %s --check-prefix=FAULT
// CHECK: passed

#include "Inputs/require.h"

constexpr int Block = 1024, Terms = 96, Words = 16384, Bytes = Words * sizeof(unsigned);

// As written all the terms are alive at once; ptxas adds each as it comes.
__global__ void gather(unsigned *Out, unsigned Step) {
  extern __shared__ unsigned Table[];
  for (unsigned I = threadIdx.x; I < Words; I += blockDim.x)
    Table[I] = I;
  __syncthreads();
  unsigned Values[Terms], Sum = 0;
#pragma unroll
  for (int I = 0; I != Terms; ++I)
    // FAULT:      smemguard: out-of-bounds: 4-byte read past the end of 'Table'
    // FAULT-NEXT: spare.cu:[[#@LINE+1]]:{{.*}} in gather(unsigned int*, unsigned int),
    Values[I] = Table[threadIdx.x * Step + I];
#pragma unroll
  for (int I = 0; I != Terms; ++I)
    Sum = Sum * 3 + Values[I];
  Out[threadIdx.x] = Sum;
}

int main(int Argc, char **) {
  unsigned *Out, Step = 1;
  void *Arguments[] = {&Out, &Step};
  CUDA(cudaMallocHost(&Out, Block * sizeof(unsigned)));
  auto IsRight = [&] {
    CUDA(cudaGetLastError());
    CUDA(cudaDeviceSynchronize());
    unsigned Sum = 0, Found = Out[Block - 1];
    for (int I = 0; I != Terms; ++I)
      Sum = Sum * 3 + Block - 1 + I;
    Out[Block - 1] = 0;
    return Found == Sum;
  };
  CUDA(cudaFuncSetAttribute(gather, cudaFuncAttributeMaxDynamicSharedMemorySize, Bytes));
#ifdef CHECKED
  // Or the spare would not be put to the test.
  cudaFuncAttributes Attributes;
  CUDA(cudaFuncGetAttributes(&Attributes, gather));
  REQUIRE(Attributes.maxThreadsPerBlock < Block);
#endif

  // FAULT: launched at {{.*}}spare.cu:[[#@LINE+1]] as <<<1, 1024, 65536>>>
  gather<<<1, Block, Bytes>>>(Out, Argc > 1 ? 16 : 1);
  REQUIRE(IsRight());

  cudaLaunchConfig_t Config{1, Block, Bytes};
  CUDA(cudaLaunchKernelEx(&Config, gather, Out, Step));
  REQUIRE(IsRight());

  int Blocks;
  CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&Blocks, gather, Block, Bytes));
  REQUIRE(Blocks > 0);
  CUDA(cudaLaunchCooperativeKernel(gather, 1, Block, Arguments, Bytes));
  REQUIRE(IsRight());

  cudaGraph_t Graph;
  cudaGraphNode_t Node;
  cudaGraphExec_t Executable;
  cudaKernelNodeParams Parameters{(void *)gather, 1, Block, Bytes, Arguments};
  CUDA(cudaGraphCreate(&Graph, 0));
  CUDA(cudaGraphAddKernelNode(&Node, Graph, nullptr, 0, &Parameters));
  CUDA(cudaGraphKernelNodeGetParams(Node, &Parameters));
  REQUIRE(Parameters.func == (void *)gather && Parameters.sharedMemBytes == Bytes);
  CUDA(cudaGraphKernelNodeSetParams(Node, &Parameters));
  CUDA(cudaGraphInstantiate(&Executable, Graph));
  CUDA(cudaGraphLaunch(Executable, nullptr));
  REQUIRE(IsRight());
  puts("passed");
}
