// A grid whose blocks wait for each other, and that fills the card unchecked, still runs by every route and is checked.
// BUILD: %stock %toolkit -O2 %s -o %t.stock %cudart
// BUILD: %clang %toolkit -O2 %bounds %s -o %t %cudart
// RUN: for program in %t.stock %t; do $program 2>&1 | FileCheck %s --implicit-check-not=smemguard || exit 1; done
// RUN: not %t fault 2>&1 | FileCheck %s --check-prefix=FAULT
// CHECK: passed
// FAULT: smemguard: out-of-bounds: 4-byte read past the end of 'next'

#include "../../Inputs/chase.h"
#include "Inputs/require.h"
#include <cooperative_groups.h>
#include <cuda.h>
#include <dlfcn.h>

constexpr int Block = 1024, Chains = 16, Rounds = 3;
enum Barrier { GridSync,
               Own,
               None };
__device__ unsigned Arrived;

template <Barrier Kind>
__global__ void together(int *Data, int Rounds, int Step) {
  next[threadIdx.x] = (threadIdx.x + 1) % Block + Step;
  __syncthreads();
  chase<Chains>(Data + blockIdx.x * Chains * Block, Rounds);
  if (Kind == GridSync)
    cooperative_groups::this_grid().sync();
  if (Kind == Own && !threadIdx.x) {
    atomicAdd(&Arrived, 1);
    while (*(volatile unsigned *)&Arrived < gridDim.x)
      ;
  }
}

int main(int Argc, char **) {
  cudaDeviceProp Card;
  CUDA(cudaGetDeviceProperties(&Card, 0));
  int Each = Card.maxThreadsPerMultiProcessor / Block, Blocks = Each * Card.multiProcessorCount;
  int *Data, Count = Rounds, Step = Argc > 1 ? Block : 0, Launches = 0;
  void *Arguments[] = {&Data, &Count, &Step};
  CUDA(cudaMalloc(&Data, Blocks * Chains * Block * sizeof(int)));
  CUDA(cudaMemset(Data, 0, Blocks * Chains * Block * sizeof(int)));
  auto Finish = [&] {
    int First;
    CUDA(cudaMemcpy(&First, Data, sizeof First, cudaMemcpyDeviceToHost));
    REQUIRE(First == ++Launches * Rounds);
  };

  // With too many registers this one would hang.
  together<Own><<<Blocks, Block>>>(Data, Count, Step);
  Finish();

  auto *ByDriver = (decltype(cuLaunchCooperativeKernel) *)dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuLaunchCooperativeKernel");
  for (auto *Kernel : {together<GridSync>, together<None>}) {
    CUDA(cudaLaunchCooperativeKernel(Kernel, Blocks, Block, Arguments));
    Finish();
    cudaFunction_t Function;
    CUDA(cudaGetFuncBySymbol(&Function, (void *)Kernel));
    REQUIRE(!ByDriver(Function, Blocks, 1, 1, Block, 1, 1, 0, nullptr, Arguments));
    Finish();

    for (unsigned Grid : {Blocks, Card.multiProcessorCount}) {
      cudaLaunchAttribute Cooperative{cudaLaunchAttributeCooperative};
      Cooperative.val.cooperative = 1;
      cudaLaunchConfig_t Config{Grid, Block, 0, cudaStreamPerThread, &Cooperative, 1};
      CUDA(cudaLaunchKernelEx(&Config, Kernel, Data, Count, Step));
      Finish();
      cudaGraph_t Graph;
      cudaGraphExec_t Executable;
      CUDA(cudaStreamBeginCapture(Config.stream, cudaStreamCaptureModeGlobal));
      CUDA(cudaLaunchKernelEx(&Config, Kernel, Data, Count, Step));
      CUDA(cudaStreamEndCapture(Config.stream, &Graph));
      for (int Again = 0; Again != 2; ++Again) {
        CUDA(cudaGraphInstantiate(&Executable, Graph));
        CUDA(cudaGraphLaunch(Executable, nullptr));
        Finish();
      }
    }
  }
  puts("passed");
}
