// Occupancy and attribute queries count sized externs, as if they were static.
// BUILD: %clang %toolkit -O2 %s -o %t %cudart
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=smemguard
// CHECK: passed

#include "Inputs/kernels.h"

__global__ void unsized(unsigned *Out) {
  extern __shared__ unsigned Rest[];
  Rest[threadIdx.x] = 1;
  __syncthreads();
  *Out = Rest[0];
}

int main() {
  Result R;
  const unsigned Sum = TableBytes + RestBytes;
  const auto Limit = cudaFuncAttributeMaxDynamicSharedMemorySize;
  int Most, Got, Expected, Major;
  CUDA(cudaDeviceGetAttribute(&Most, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
  CUDA(cudaFuncSetAttribute(unsized, Limit, Most));

  CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&Expected, unsized, Threads, Sum));
  CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&Got, both<0>, Threads, RestBytes));
  REQUIRE(Got == Expected && Got > 0);
  CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&Got, (const void *)sizedOnly<0>, Threads, 0));
  REQUIRE(Got == Expected);

  int Block, ExpectedBlock;
  CUDA(cudaOccupancyMaxPotentialBlockSize(&Expected, &ExpectedBlock, unsized, Sum, Threads));
  CUDA(cudaOccupancyMaxPotentialBlockSize(&Got, &Block, both<1>, RestBytes, Threads));
  REQUIRE(Got == Expected && Block == ExpectedBlock);

  CUDA(cudaDeviceGetAttribute(&Major, cudaDevAttrComputeCapabilityMajor, 0));
  if (Major >= 9) {
    cudaLaunchAttribute Pair{cudaLaunchAttributeClusterDimension};
    Pair.val.clusterDim = {2, 1, 1};
    cudaLaunchConfig_t Config{2, Threads, Sum, nullptr, &Pair, 1};
    CUDA(cudaOccupancyMaxActiveClusters(&Expected, unsized, &Config));
    Config.dynamicSmemBytes = RestBytes;
    CUDA(cudaOccupancyMaxActiveClusters(&Got, both<2>, &Config));
    REQUIRE(Got == Expected && Got > 0);
    CUDA(cudaOccupancyMaxPotentialClusterSize(&Got, both<3>, &Config));
    REQUIRE(Got > 0);
  }

  // All that the attributes say is left over can be had.
  cudaFuncAttributes Attributes;
  CUDA(cudaFuncGetAttributes(&Attributes, both<4>));
  REQUIRE(Attributes.sharedSizeBytes == TableBytes);
  int Left = Most - Attributes.sharedSizeBytes;
  CUDA(cudaFuncSetAttribute(both<4>, Limit, Left));
  CUDA(cudaFuncGetAttributes(&Attributes, both<4>));
  REQUIRE(Attributes.maxDynamicSharedSizeBytes == Left);
  both<4><<<1, Threads, Left>>>(R.Out);
  REQUIRE(R.take() == Most);

  size_t Available, AvailableUnsized;
  CUDA(cudaOccupancyAvailableDynamicSMemPerBlock(&AvailableUnsized, unsized, 1, Threads));
  CUDA(cudaOccupancyAvailableDynamicSMemPerBlock(&Available, both<4>, 1, Threads));
  REQUIRE(Available == AvailableUnsized - TableBytes);
  puts("passed");
}
