// -smemguard-sized-extern chooses the meaning; -fgpu-rdc keeps by default; a definition never moves.
// DEFINE: %{ir} = %clang %bare %device -w -S -emit-llvm %s -o -
// RUN: %{ir} | FileCheck %s --check-prefixes=CHECK,DYNAMIC
// RUN: %{ir} -fgpu-rdc -mllvm -smemguard-sized-extern=dynamic | FileCheck %s --check-prefixes=CHECK,DYNAMIC
// RUN: %{ir} -mllvm -smemguard-sized-extern=static | FileCheck %s --check-prefixes=CHECK,STATIC --implicit-check-not=__smemguard_need
// RUN: %{ir} -mllvm -smemguard-sized-extern=keep | FileCheck %s --check-prefixes=CHECK,KEEP --implicit-check-not=__smemguard_need
// RUN: %{ir} -fgpu-rdc | FileCheck %s --check-prefixes=CHECK,KEEP --implicit-check-not=__smemguard_need

// DYNAMIC-DAG: @__smemguard_need_kernel = {{.*}} [i32 400, i32 1]
// STATIC-DAG: @sized = internal addrspace(3) global [100 x i32] undef
// KEEP-DAG: @sized = external {{.*}} [100 x i32]
extern __shared__ int sized[100];
// STATIC-DAG: @single = external {{.*}} [0 x i32]
// KEEP-DAG: @single = external {{.*}} [1 x i32]
extern __shared__ int single[1];
// CHECK-DAG: @defined = {{.*}} global [8 x i32] undef
extern __shared__ int defined[8];
__shared__ int defined[8];

extern "C" __global__ void kernel(int **out) { out[0] = sized, out[1] = single, out[2] = defined; }
