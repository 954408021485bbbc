// The SIMD intrinsics give their documented results, without the slow video instructions.
// RUN: clang++ -xc++ -D__device__= -D__host__= -D__forceinline__=inline -include %root/tools/include/smemguard-simd.h %s -o %t && %t
// RUN: smemguard-nvcc -ptx %s -o - | FileCheck %s --implicit-check-not='{{v(set|add|sub|min|max)[24]}}'
// CHECK: prmt

#include "Inputs/simd.h"

#ifdef __CUDA__
__global__ void kernel(bool *right) { *right = isRight(threadIdx.x); }
#else
int main() {
  for (unsigned n = 0; n != 1 << 16; ++n)
    if (!isRight(n))
      return 1;
}
#endif
