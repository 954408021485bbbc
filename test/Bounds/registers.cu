// A kernel that gains checks is held to the registers of the largest block that it may have had, and has a roomy copy if it may need more.
// A private function under -fgpu-rdc makes no difference.
// RUN: %checked -O2 %s -o - | FileCheck %s --implicit-check-not=.entry
// RUN: %checked -O2 -fgpu-rdc %s -o - | FileCheck %s --implicit-check-not=.entry
// At -O0 the stack held every value, so any kernel that has lost its slots to registers is held to 1024 threads.
// RUN: %checked -O0 %s -o - | grep ".maxntid 1024" | count 5
// RUN: %checked -O2 %s -emit-llvm -o %t.ll && smemguard report %t.ll | not grep roomy
// RUN: %checked -O2 %s -o /dev/null -Rpass-analysis=smemguard 2>&1 | FileCheck %s --check-prefix=REMARK --implicit-check-not=roomy

#include "../Inputs/chase.h"

// CHECK-LABEL: .entry light(
// CHECK:       .maxntid 1024
extern "C" __global__ void light(int *data, int rounds) { chase<8>(data, rounds); }

// Its loop carries 100 values, so it never took more than 512 threads.
// CHECK-LABEL: .entry heavy(
// CHECK:       .maxnreg 128
// REMARK: registers.cu:[[#@LINE+1]]:{{.*}} the kernel is held to 128 registers; where it fits, the host runtime launches __smemguard_roomy_heavy
extern "C" __global__ void heavy(int *data, int rounds) { chase<100>(data, rounds); }

// CHECK-LABEL: .entry chosen(
// CHECK:       .maxntid 128
// CHECK-NOT:   .maxn
extern "C" __global__ __launch_bounds__(128) void chosen(int *data, int rounds) { chase<100>(data, rounds); }

// CHECK-LABEL: .entry proved(
// CHECK-NOT:   .maxn
// CHECK:       ret;
extern "C" __global__ void proved() { next[threadIdx.x] = 1; }

// This has no check either, but the optimiser was kept from merging its accesses.
// CHECK-LABEL: .entry pinned(
// CHECK:       .maxntid 1024
extern "C" __global__ void pinned(int odd) {
  if (odd)
    next[threadIdx.x] = 1;
  else
    next[threadIdx.x / 2] = 2;
}

__device__ __attribute__((noinline)) void helper(int *data, int rounds) { chase<8>(data, rounds); }
// CHECK-LABEL: .entry caller(
// CHECK:       .maxntid 1024
extern "C" __global__ void caller(int *data, int rounds) { helper(data, rounds); }

// A limit would change the pool that its warps share out.
// CHECK-LABEL: .entry sharing(
// CHECK-NOT:   .maxn
// CHECK:       ret;
extern "C" __global__ void sharing(int *data, int rounds) {
  asm volatile("mov.u32 %0, %%envreg2; setmaxnreg.inc.sync.aligned.u32 232;" : "=r"(*data));
  chase<8>(data, rounds);
}

// CHECK-LABEL: .entry __smemguard_roomy_heavy(
// CHECK-NOT:   .maxntid
// CHECK:       .maxnreg 168
