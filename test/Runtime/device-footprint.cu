// The report function costs a small kernel no occupancy and no shared memory.
// REQUIRES: cuda
// DEFINE: %{ptx} = %clang %bare %device %bounds -S %s -o %t.ptx
// RUN: %{ptx} -O2 && ptxas -v -arch=sm_90 %t.ptx -o %t.cubin 2>&1 | FileCheck %s --check-prefixes=CHECK,FULL
// RUN: %{ptx} -O2 -mllvm -smemguard-recover && ptxas -v -arch=sm_90 %t.ptx -o %t.cubin 2>&1 | FileCheck %s --check-prefixes=CHECK,FULL
// RUN: %{ptx} -O2 -fcuda-short-ptr && ptxas -v -arch=sm_90 %t.ptx -o %t.cubin 2>&1 | FileCheck %s --check-prefixes=CHECK,FULL
// RUN: %{ptx} -O0 --no-cuda-gpu-arch=all --cuda-gpu-arch=sm_75 && ptxas -v -O0 -arch=sm_75 %t.ptx -o %t.cubin 2>&1 | FileCheck %s
// FULL:  Used {{[12][0-9]|3[0-2]}} registers
// CHECK: 256 bytes smem
// CHECK: __smemguard_report

// Nor does it change how ptxas treats the kernel: it has no fence, and printf does not return into it.
// RUN: %{ptx} -O2 && FileCheck %s --check-prefix=PTX --implicit-check-not=membar --implicit-check-not=fence < %t.ptx
// RUN: grep -o "func.* _[A-Za-z0-9_]*($" %t.ptx | count 2
// PTX:      .func __smemguard_report(
// PTX-NOT:  vprintf
// PTX:      .func __smemguard_print(
// PTX:      .noreturn
// PTX:      vprintf

__global__ void __launch_bounds__(1024) small(int *Out, int At) {
  __shared__ int Slots[64];
  Slots[At] = 1;
  __syncthreads();
  *Out = Slots[0];
}
