// A kernel gets more than 64 registers only if a loop carries so much that it cannot have had fewer unchecked.
// REQUIRES: cuda
// DEFINE: %{used} = %bare %device -O3 -DSHAPE=$shape -Xcuda-ptxas -v -c %s -o /dev/null 2>&1 | grep -A3 "entry function 'kernel" | FileCheck %s
// RUN: for shape in sums byWarp; do %stock %{used} --check-prefix=MANY && %clang %bounds %{used} --check-prefix=MANY || exit 1; done
// RUN: for shape in twice counters uniform shuffled constant unrolled; do %clang %bounds %{used} --check-prefix=FEW || exit 1; done
// MANY: Used {{[7-9][0-9]|1[0-9][0-9]}} registers
// FEW:  Used {{[2-5][0-9]|6[0-4]}} registers

enum Shape { sums,
             twice,
             counters,
             uniform,
             byWarp,
             shuffled,
             constant,
             unrolled };
constexpr int Count = 72;
__shared__ int table[1024];
__constant__ int steps[1024];

extern "C" __global__ void kernel(int *data, int rounds) {
  int at[Count], mine = SHAPE == uniform ? 0 : SHAPE == byWarp ? threadIdx.x / 32
                                                               : threadIdx.x;
  if (SHAPE == shuffled)
    mine = __nvvm_shfl_sync_idx_i32(-1, mine, 0, 31);
  table[data[threadIdx.x]] = 1;
#pragma unroll
  for (int n = 0; n < Count; n++)
    at[n] = SHAPE == counters ? data[n] : n;
  for (int round = 0; round < (SHAPE == unrolled ? 3 : rounds); round++)
#pragma unroll
    for (int n = 0; n < Count; n++)
      if (SHAPE == counters)
        data[at[n] += rounds] = round;
      else if (SHAPE == twice)
        at[n] = n % 2 ? at[n - 1] : at[n] * 3 + table[round + n + threadIdx.x];
      else if (SHAPE == constant)
        at[n] = at[n] * 3 + steps[round + n];
      else
        at[n] = at[n] * 3 + table[round + n + mine];
#pragma unroll
  for (int n = 0; n < Count; n++)
    data[n * 1024 + threadIdx.x] = at[n];
}
