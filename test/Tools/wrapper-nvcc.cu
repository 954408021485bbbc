// Code written for nvcc builds with the wrapper alone, and keeps a min or max of its own.
// REQUIRES: cuda
// A ptxas on the PATH that lies outside any toolkit must not mislead it.
// RUN: mkdir -p %t.bin && cp /bin/false %t.bin/ptxas
// RUN: env PATH=%t.bin:$PATH smemguard-clang++ -Werror %s -o %t && %t | FileCheck %s

// nvcc's options draw a note, from a response file too.
// RUN: echo --use_fast_math > %t.rsp && not smemguard-clang++ @%t.rsp -c %s 2>&1 | grep "smemguard-nvcc takes nvcc's options"

#include <algorithm>
#include <cstdio>

__host__ __device__ int clampTo(int Value, int Top) { return max(0, min(Value, Top)); }
__global__ void clampAll(int *Data) { __stcs(Data, clampTo(__ldlu(Data), 9) + max(*Data, 1u)); }

template <class T>
T max(T, T) { return 77; }

int main() {
  // CHECK: 2 2.5 1 1
  printf("%zu %g %g %d\n", min(sizeof(int), 2), max(1, 2.5), min(NAN, 1.0), isfinite(1.0f));
  // CHECK: 77 3
  printf("%d ", max(1, 2));
  using namespace std;
  printf("%d\n", min(3, 4));
}
