// Under -g a debugger finds each sized extern, with its type, at its offset.
// RUN: %clang %bare %device -g -O0 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %clang %bare %device -gline-tables-only -O0 -S -emit-llvm %s -o - | not grep DIGlobalVariable
// RUN: %clang %bare %device -g -O0 -S %s -o %t.ptx
// RUN: FileCheck %s --check-prefix=PTX < %t.ptx
// RUN: %if cuda %{ ptxas -g -arch=sm_90 %t.ptx -o %t.cubin 2>&1 | count 0 %}

// CHECK-DAG: !DIGlobalVariableExpression(var: ![[TILE:[0-9]+]], expr: !DIExpression(DW_OP_plus_uconst, 64))
// CHECK-DAG: ![[TILE]] = distinct !DIGlobalVariable(name: "tile", {{.*}} line: [[#@LINE+4]], type: ![[ARRAY:[0-9]+]]
// CHECK-DAG: ![[ARRAY]] = !DICompositeType(tag: DW_TAG_array_type, baseType: ![[FLOAT:[0-9]+]], size: 1024
// CHECK-DAG: ![[FLOAT]] = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
// PTX: .b64 __smemguard_dynamic
extern __shared__ float tile[4][8];
extern __shared__ double sums[8];

__attribute__((noinline)) __device__ float corner() { return tile[3][7]; }
__global__ void both(double *out) { *out = sums[1] + corner(); }
__global__ void one(double *out) { *out = corner(); }

// RUN: %clang %bare %device -g -O0 -S -emit-llvm %s -o - | grep '"size_t", size: 64, encoding: DW_ATE_unsigned'
typedef unsigned long size_t;
extern __shared__ size_t lengths[2];
__global__ void length(double *out) { *out = lengths[1]; }
