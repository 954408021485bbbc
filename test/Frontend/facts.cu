// The frontend's facts reach passes that run in another process.
// RUN: %clang %bare %device -Xclang -disable-llvm-passes -c -emit-llvm %s -o %t.bc
// RUN: %opt -passes=smemguard-verify -S %t.bc | FileCheck %s --implicit-check-not=__smemguard_facts
// CHECK: @_ZZ6kernelPfE4tile = {{.*}} !smemguard.decl ![[DECL:[0-9]+]]
// CHECK-DAG: ![[DECL]] = !{!"tile", !"float", i64 4, !"{{.*}}/test/Frontend/facts.cu", i64 [[@LINE+6]], i64 20, i64 4, i64 8}
// CHECK-DAG: !{!"tracked-locations"}
// CHECK-DAG: !{!"{{.*}}/test/Frontend/facts.cu"}
// CHECK-DAG: !DILocation(line: [[@LINE+4]], column: 10

__global__ void kernel(float *out) {
  __shared__ float tile[4][8];
  *out = tile[1][2];
}
