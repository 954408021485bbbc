// A fault gives its status once all exit handlers and destructors have run, under the host's ThreadSanitizer too.
// BUILD: %clang %toolkit -O2 %bounds -mllvm -smemguard-recover %s -o %t %cudart
// BUILD: %clang %toolkit -O2 %bounds -mllvm -smemguard-recover -Xarch_host -fsanitize=thread %s -o %t.tsan %cudart
// RUN: for program in %t %t.tsan; do \
// RUN:   { SMEMGUARD_OPTIONS=exitcode=42 TSAN_OPTIONS=report_bugs=0 $program; echo "status $?"; } 2>&1 | FileCheck %s || exit 1; done
// CHECK: smemguard: out-of-bounds
// CHECK: handler
// CHECK: destructor
// CHECK: status 42

#include <cstdio>
#include <cstdlib>

__device__ int Sink;

__global__ void poke(int At) {
  __shared__ int Slots[32];
  Slots[At] = 1;
  __syncthreads();
  Sink = Slots[threadIdx.x];
}

[[gnu::destructor]] static void last() { puts("destructor"); }

int main(int Count, char **) {
  atexit([] { puts("handler"); });
  poke<<<1, 1>>>(31 + Count);
}
