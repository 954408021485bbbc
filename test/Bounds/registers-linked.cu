// Under -fgpu-rdc a kernel fits 1024 threads though its checks are in another unit, and what linked before still links.
// REQUIRES: cuda
// DEFINE: %{unit} = %bare %device -O2 -fgpu-rdc -S %s -o - | ptxas -arch=sm_90 -c --warning-as-error $extra - -o
// DEFINE: %{link} = nvlink -arch=sm_90 -v -o %t.cubin %t.kernels.o %t.callees.o %t.last.o 2>&1
// DEFINE: %{build} = $cc -DKERNELS %{unit} %t.kernels.o && $cc -DCALLEES %{unit} %t.callees.o && $cc %{unit} %t.last.o && %{link}
// RUN: for cc in "%stock" "%clang %bounds" "%clang -mllvm -smemguard-recover"; do %{build} | FileCheck %s || exit 1; done
// RUN: cc="%clang %bounds" extra=--maxrregcount=64; %{build} | FileCheck %s
// CHECK-COUNT-5: used {{[2-5][0-9]|6[0-4]}} registers

// A tighter limit, which the plugin is not told of, suits the functions too.
// RUN: extra=--maxrregcount=32; %stock -DKERNELS %{unit} %t.kernels.o && %clang %bounds -DCALLEES %{unit} %t.callees.o && %clang %bounds %{unit} %t.last.o
// RUN: %{link} | FileCheck %s --check-prefix=OWN

// Functions may be given more.
// RUN: cc="%clang %bounds -mllvm -smemguard-function-registers=64 -DLOOSE" extra=; %{build} | FileCheck %s --check-prefix=MORE
// MORE-COUNT-4: used {{3[3-9]|[45][0-9]|6[0-4]}} registers

// Without the limits on functions the kernels do not fit.
// RUN: cc="%clang %bounds -mllvm -smemguard-limit-registers=kernels -DLOOSE" extra=; %{build} | FileCheck %s --check-prefix=OVER
// With none at all, ptxas's own option decides.
// RUN: cc="%clang %bounds -mllvm -smemguard-limit-registers=none" extra=--maxrregcount=32; %{build} | FileCheck %s --check-prefix=OWN
// OWN-COUNT-5: used {{2[0-9]|3[0-2]}} registers

// A kernel that has checks may still call an unchecked function of any size.
// RUN: extra=; %clang %bounds -DKERNELS %{unit} %t.kernels.o && %stock -DCALLEES %{unit} %t.callees.o && %stock -DHEAVY %{unit} %t.last.o
// RUN: %{link} | FileCheck %s --check-prefix=OVER
// OVER: used {{6[5-9]|[7-9][0-9]|[12][0-9][0-9]}} registers

#define next NEXT
#if defined(KERNELS)
#define NEXT first
#elif defined(CALLEES)
#define NEXT second
#endif
#include "../Inputs/chase.h"

__device__ void leaf(int *data, int rounds), relay(int *data, int rounds), last(int *data, int rounds);
__device__ void put(int *array, int at);
extern __device__ void (*pointer)(int *, int);

#if defined(KERNELS)
__global__ void callsLeaf(int *data, int rounds) { leaf(data, rounds); }
__global__ void callsRelay(int *data, int rounds) { relay(data, rounds); }
__global__ void callsPointer(int *data, int rounds) { pointer(data, rounds); }
__global__ void checksAndCalls(int *data, int rounds) {
  chase<40>(data, rounds);
  last(data, rounds);
}
#ifndef LOOSE
// This one has 32 registers, for itself and its callee.
__global__ __attribute__((launch_bounds(1024, 2))) void tight(int *data, int at) { put(data, at); }
#endif

#elif defined(CALLEES)
__device__ void leaf(int *data, int rounds) { chase<12>(data, rounds); }
__device__ void put(int *array, int at) { array[at] = 1; }
static __device__ __attribute__((noinline)) void helper(int *data, int rounds) { chase<10>(data, rounds); }
__device__ void relay(int *data, int rounds) {
  helper(data, rounds);
  last(data, rounds);
}
static __device__ void hidden(int *data, int rounds) { chase<12>(data, rounds); }
__device__ void (*pointer)(int *, int) = hidden;

#elif defined(HEAVY)
__device__ void last(int *data, int rounds) { chase<40>(data, rounds); }
#else
__device__ void last(int *data, int rounds) { data[0] += rounds; }
#endif
