// The attribute exempts a function's own accesses, inlined or not, and no others.
// RUN: for level in 0 2; do %verdicts -O$level %s || exit 1; done
// RUN: %checked -O2 %s -o - | FileCheck %s

#define UNCHECKED __attribute__((disable_sanitizer_instrumentation))
extern __shared__ int a[];

// CHECK-LABEL: .entry exempt(
// CHECK-NOT:   {{bra|dynamic_smem_size}}
// CHECK:       ret;
extern "C" UNCHECKED __global__ void exempt(int *i) {
  a[*i] = 1; // expected-remark {{store is unchecked: opted out}}
}

static UNCHECKED __device__ void trusted(int i) {
  a[i] = 2; // expected-remark {{store is unchecked: opted out}}
}
// CHECK-LABEL: .entry caller(
// CHECK:       dynamic_smem_size
extern "C" __global__ void caller(int *i) {
  trusted(i[0]);
  a[i[1]] = 3; // expected-remark {{store of 'a' is checked in place}}
}

static __device__ void doubted(int i) {
  a[i] = 4; // expected-remark {{store of 'a' is checked in place}}
}
UNCHECKED __global__ void exemptCaller(int *i) { doubted(*i); }
