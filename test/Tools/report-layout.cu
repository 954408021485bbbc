// The report lays out each kernel's variables, its callees' among them, and print<smemguard> says the same.
// RUN: %clang %bare %device -w -emit-llvm -c %s -o %t.bc
// RUN: smemguard report %t.bc > %t.txt && FileCheck %s < %t.txt
// RUN: %opt -passes='print<smemguard>' -disable-output %t.bc 2>&1 | diff %t.txt -
// RUN: llvm-dis %t.bc -o - | smemguard report - | diff %t.txt -

// Optimisation does not take the names of sized externs away.
// RUN: %clang %bare %device -w -O2 -emit-llvm -c %s -o - | smemguard report - | FileCheck %s --check-prefix=LARGE
// RUN: FileCheck %s --check-prefix=LARGE < %t.txt

__shared__ char Tags[33];

__device__ double weigh(int I) {
  __shared__ double Weights[4][8];
  Weights[I & 3][I & 7] = I;
  return Weights[0][0];
}

// CHECK:      kernel padded(int*) in {{.*}}report-layout.cu{{.*}}, for sm_90
// CHECK-NEXT:      name     type          memory  offset  size  align  padding  declared at
// CHECK-NEXT:   A  Tags     char[33]      static       0    33      1        0  {{.*}}report-layout.cu:[[@LINE-10]]:17
// CHECK-NEXT:   B  Weights  double[4][8]  static      40   256      8        7  {{.*}}report-layout.cu:[[@LINE-8]]:21
// CHECK-NEXT:   map       [AAAAAA.B{{B+}}]
// CHECK-NEXT:   static    304 of 49152 bytes
// CHECK-NEXT:   dynamic   none
// CHECK-NEXT:   accesses
__global__ void padded(int *Out) {
  Tags[*Out] = 1;
  *Out = Tags[0] + weigh(*Out);
}

// LARGE:      kernel large(int*)
// LARGE:        A  Big   int[15000]  dynamic       0  60000
// LARGE-NEXT:   B  Rest  int[]       dynamic   60000   rest
// LARGE-NEXT:   map       [|{{A+}}B>]
// LARGE-NEXT:   static    0 of 49152 bytes
// LARGE-NEXT:   dynamic   needs 60000 bytes, plus those of its unsized extern
// LARGE-NEXT:   opt-in    needed: 60000 of 232448 bytes
__global__ void large(int *Out) {
  extern __shared__ int Big[15000], Rest[];
  Big[*Out] = 1;
  *Out = Big[1] + Rest[*Out];
}

// CHECK:      kernel none(int*)
// CHECK-NEXT:   static    0 of 49152 bytes
// CHECK-NEXT:   dynamic   none
// CHECK-NEXT:   accesses  0 proved, 0 checked, 0 unchecked
__global__ void none(int *Out) { *Out = 0; }
