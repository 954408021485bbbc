// No limit is above the --maxrregcount that Clang's driver gives ptxas, which it would override.
// REQUIRES: cuda
// DEFINE: %{compile} = %clang %bounds %bare %device -O2 -Xcuda-ptxas -v -Xcuda-ptxas --warning-as-error -c %s
// RUN: echo -Xcuda-ptxas --maxrregcount=40 > %t.rsp
// RUN: for option in "-Xcuda-ptxas --maxrregcount=40" "-Xcuda-ptxas -maxrregcount -Xcuda-ptxas 40" @%t.rsp; do \
// RUN:   %{compile} $option -o /dev/null 2>&1 | FileCheck %s --implicit-check-not="Used {{4[1-9]|[5-9].|...}} r" || exit 1; done
// CHECK: Used {{3[3-9]|40}} registers

// RUN: %{compile} -Xcuda-ptxas --maxntid=1024 -o /dev/null 2>&1 | FileCheck %s --check-prefix=THREADS
// THREADS-COUNT-2: Used 64 registers

// Where Clang does not run ptxas, the plugin can be told its options.
// RUN: %checked -O2 -mllvm -smemguard-ptxas-arg=--maxrregcount=50 %s -o - | grep "maxnreg 50"
// RUN: %stock %bare %device -O2 -S -emit-llvm %s -o - | %opt -passes='smemguard<bounds;ptxas-arg=-maxrregcount=50>' -S | grep '"nvvm.maxnreg"="50"'

// An unchecked kernel still links with a checked function.
// RUN: for most in archmin 24; do option="-Xcuda-ptxas --maxrregcount=$most -fgpu-rdc"; %{compile} $option -DCALLEE -o %t.callee.o && \
// RUN:   %stock %bare %device -O2 $option -DCALLER -c %s -o %t.caller.o && \
// RUN:   nvlink -arch=sm_90 -v %t.caller.o %t.callee.o -o %t.cubin || exit 1; done
// RUN: %{compile} -Xcuda-ptxas -func-maxrregcount=24 -fgpu-rdc -DCALLEE -o %t.callee.o
// RUN: nvlink -arch=sm_90 -v %t.caller.o %t.callee.o -o %t.cubin 2>&1 | FileCheck %s --check-prefix=LINKED
// LINKED: used 24 registers

#ifndef CALLER
#include "../Inputs/chase.h"
#endif

__device__ void callee(int *data, int rounds);
#if defined(CALLEE)
__device__ void callee(int *data, int rounds) { chase<40>(data, rounds); }
#elif defined(CALLER)
__global__ void kernel(int *data, int rounds) { callee(data, rounds); }
#else
__global__ void kernel(int *data, int rounds) { chase<100>(data, rounds); }
#endif
