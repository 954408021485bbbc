// A loop that keeps many values alive, and whose accesses an entry test covers.
#pragma once

struct Shape {
  unsigned rounds, factors[3];
};

template <int Values>
__attribute__((host, device, always_inline)) inline unsigned crowded(const Shape &shape, unsigned *tile, unsigned thread, unsigned seed) {
  unsigned kept[Values], sum = 0;
#pragma unroll
  for (int i = 0; i != Values; ++i)
    kept[i] = seed + i;
#pragma nounroll
  for (unsigned round = 0; round < shape.rounds; ++round) {
    if (shape.factors[0] + round != 11)
      tile[round * 32 + thread] = kept[0];
#pragma unroll
    for (int i = 0; i != Values; ++i)
      kept[i] = kept[i] * shape.factors[i % 3] + kept[(i + 1) % Values];
  }
#pragma unroll
  for (int i = 0; i != Values; ++i)
    sum ^= kept[i];
  return sum + tile[thread];
}

#define CROWDED_KERNEL(Name, Values)                                                      \
  extern "C" __global__ __launch_bounds__(1024, 2) void Name(unsigned *io, Shape shape) { \
    __shared__ unsigned tile[256];                                                        \
    io[threadIdx.x] = crowded<Values>(shape, tile, threadIdx.x, io[threadIdx.x]);         \
  }
