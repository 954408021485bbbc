// Data-dependent accesses that keep a chosen number of values alive.
#pragma once

__shared__ int next[1024];

template <int Chains>
__device__ __forceinline__ void chase(int *data, int rounds) {
  int at[Chains];
#pragma unroll
  for (int chain = 0; chain < Chains; chain++)
    at[chain] = data[chain * 1024 + threadIdx.x];
#pragma nounroll
  for (int round = 0; round < rounds; round++)
#pragma unroll
    for (int chain = 0; chain < Chains; chain++)
      at[chain] = next[at[chain]];
#pragma unroll
  for (int chain = 0; chain < Chains; chain++)
    data[chain * 1024 + threadIdx.x] = at[chain];
}
