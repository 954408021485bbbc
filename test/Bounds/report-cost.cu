// A report that never runs gives the kernel no frame, and has a global load of its own, which keeps the kernel's loads cheap.
// REQUIRES: cuda
// RUN: %checked -O2 %s -o - | FileCheck %s
// RUN: %checked -O2 -emit-llvm %s -o %t.ll && grep "load volatile" %t.ll | wc -l > %t.once
// RUN: %opt -passes=smemguard-final -S %t.ll | grep "load volatile" | wc -l | diff %t.once -
// RUN: %clang %bare %device %bounds -O2 -c -Xcuda-ptxas -v %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=PTXAS

// CHECK-LABEL: .entry lookUp(
// CHECK:       ld.volatile.global{{.*}}__smemguard_sites
// CHECK:       call{{.*}}__smemguard_report
// PTXAS:       Function properties for lookUp
// PTXAS-NEXT:  {{^ *}}0 bytes stack frame
extern "C" __global__ void lookUp(int *data) {
  __shared__ int table[64];
  table[data[threadIdx.x]] = 1;
  __syncthreads();
  data[threadIdx.x] = table[threadIdx.x % 64];
}
