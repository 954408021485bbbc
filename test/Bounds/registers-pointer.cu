// A kernel whose only checks are behind a function pointer is limited too.
// REQUIRES: cuda
// RUN: %checked -O2 %s -o - | FileCheck %s

// opt cannot tell that nothing will be linked in, so it limits each body.
// RUN: %stock %bare %device -O2 -S -emit-llvm %s -o - | %opt -passes='smemguard<bounds>' -S | FileCheck %s --check-prefix=BODIES
// BODIES-LABEL: define {{.*}}chaseSome
// BODIES:       local_maxnreg 32
// BODIES-LABEL: define {{.*}}@indirect
// BODIES:       local_maxnreg 32

#include "../Inputs/chase.h"

__device__ void chaseSome(int *data, int rounds) { chase<12>(data, rounds); }
__device__ void (*pointer)(int *, int) = chaseSome;

// CHECK-LABEL: .entry indirect(
// CHECK:       .maxnreg 32
extern "C" __global__ void indirect(int *data, int rounds) { pointer(data, rounds); }

// CHECK-LABEL: .entry plain(
// CHECK-NOT:   .maxn
// CHECK:       ret;
extern "C" __global__ void plain(int *data) { *data = 0; }
