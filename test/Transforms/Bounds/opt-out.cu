// The attribute and each kind of ignore-list entry leave just their own accesses unchecked.
// RUN: printf 'fun:legacy_*\nsrc:*/vendor/*\n[smemguard]\nglobal:scratch\n[other]\nfun:modern\n' > %t.list
// DEFINE: %{check} = %clang %bare %device %bounds -mllvm -smemguard-ignorelist=%t.list \
// DEFINE:   -Rpass=smemguard -Rpass-missed=smemguard -fno-caret-diagnostics -S -o /dev/null %s
// RUN: %{check} -O0 2>&1 | grep 'remark: store' | FileCheck %s --implicit-check-not=remark
// RUN: %{check} -O2 2>&1 | grep 'remark: store' | FileCheck %s --implicit-check-not=remark

__shared__ volatile int tile[64], scratch[64];

static __device__ void helper(int i) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} remark: store of 'tile' is checked in place
  tile[i] = 1;
}

__attribute__((disable_sanitizer_instrumentation)) __global__ void trusted(int i, int j) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} remark: store is unchecked: opted out
  tile[i] = 2;
  helper(j);
}

__global__ void legacy_fill(int i) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} remark: store is unchecked: opted out
  tile[i] = 3;
}

__global__ void modern(int i, int j) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} remark: store is unchecked: opted out
  scratch[i] = 4;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} remark: store of 'tile' is checked in place
  tile[j] = 5;
}

// CHECK-DAG: fill.h:1:{{.*}} remark: store is unchecked: opted out
#line 1 "third/vendor/fill.h"
__global__ void bought(int i) { tile[i] = 6; }
