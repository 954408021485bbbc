// A checked kernel fits as many warps as the unchecked one and spills no more, by what ptxas says of both.
// REQUIRES: cuda
// RUN: for flags in -O1 -O3 "-O2 -fgpu-rdc" "-O2 --no-cuda-gpu-arch=all --cuda-gpu-arch=sm_86"; do %resources | grep "^[67] compared" || exit 1; done

// The limit is the top of the stock kernel's step, under opt too.
// RUN: %checked -O2 %s -o - | FileCheck %s
// RUN: for ir in -O2 "-O2 -Xclang -disable-llvm-passes"; do %stock %bare %device -w $ir -S -emit-llvm %s -o - \
// RUN:   | %opt -passes='smemguard<bounds>,default<O2>' | llc -mcpu=sm_90 | FileCheck %s || exit 1; done
// RUN: %checked -O2 %s -o /dev/null -Rpass-analysis=smemguard 2>&1 | FileCheck %s --check-prefix=REMARK

#include "../Inputs/chase.h"

// CHECK-LABEL: .entry light(
// CHECK:       .maxnreg 32
extern "C" __global__ void light(int *data, int rounds) { chase<4>(data, rounds); }

// CHECK-LABEL: .entry middling(
// CHECK:       .maxnreg {{48|56|64}}
extern "C" __global__ void middling(int *data, int rounds) { chase<36>(data, rounds); }

// CHECK-LABEL: .entry heavy(
// CHECK:       .maxnreg 128
// REMARK: registers.cu:[[#@LINE+1]]:{{.*}} 'heavy' is limited to 128 registers; without checks it takes 1{{[0-2][0-9]}}
extern "C" __global__ void heavy(int *data, int rounds) { chase<100>(data, rounds); }

// CHECK-LABEL: .entry bounded(
// CHECK:       .maxntid 128
// CHECK-NEXT:  .maxnreg 128
extern "C" __global__ __launch_bounds__(128) void bounded(int *data, int rounds) { chase<100>(data, rounds); }

// On sm_86 ptxas ignores these bounds.
extern "C" __global__ __launch_bounds__(512, 4) void crowded(int *data, int rounds) { chase<4>(data, rounds); }

#ifdef HELPER
static __device__ __attribute__((noinline))
#else
static __device__
#endif
void helper(int *data, int rounds) {
  chase<100>(data, rounds);
}
// CHECK-LABEL: .entry caller(
// CHECK:       .maxnreg 128
// A callee's registers count, though under -fgpu-rdc only the device linker adds them in.
// RUN: for mode in -fno-gpu-rdc -fgpu-rdc; do %checked -O2 -DHELPER $mode %s -o /dev/null -Rpass-analysis=smemguard 2>&1 \
// RUN:   | grep "'caller' is limited to \(128\|168\|255\) registers" || exit 1; done
extern "C" __global__ void caller(int *data, int rounds) { helper(data, rounds); }
