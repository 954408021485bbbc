// The report counts the accesses of a kernel and its callees, whether or not the module is checked yet.
// RUN: %clang %bare %device -O2 -gline-tables-only -emit-llvm -c %s -o %t.plain.bc
// RUN: %clang %bare %device -O2 %bounds -emit-llvm -c %s -o %t.checked.bc
// RUN: smemguard report %t.plain.bc | FileCheck %s
// RUN: smemguard report %t.checked.bc | FileCheck %s

// Options apply to a module that is not checked yet; a checked one tells what was done.
// RUN: echo 'fun:*gather*' > %t.list
// RUN: smemguard report --with=ignorelist=%t.list %t.plain.bc | FileCheck %s --check-prefix=IGNORED
// RUN: smemguard report --with=ignorelist=%t.list %t.checked.bc | FileCheck %s

__shared__ int Table[64];

__device__ __attribute__((noinline)) int lookUp(int I) { return Table[I]; }

// CHECK:        accesses  1 proved, 1 checked{{.*}}, 0 unchecked
// IGNORED:      accesses  0 proved, 1 checked{{.*}}, 1 unchecked
// IGNORED-NEXT: report-accesses.cu:[[@LINE+2]]:{{[0-9]+}}: opted out
__global__ void gather(int *Data) {
  Table[threadIdx.x & 63] = *Data;
  __syncthreads();
  *Data = lookUp(Data[threadIdx.x]);
}
