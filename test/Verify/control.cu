// A finding comes once, and obeys the flags, whichever process makes it.
// DEFINE: %{cc} = %clang %bare -isystem %S/Inputs %device -S
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %{cc} %s 2>&1 | FileCheck %s -DLEVEL=warning --implicit-check-not=smemguard-
// RUN: %{cc} -save-temps %s 2>&1 | FileCheck %s -DLEVEL=warning --implicit-check-not=smemguard-
// RUN: not %{cc} -Werror %s 2>&1 | FileCheck %s -DLEVEL=error
// RUN: not %{cc} -Werror -save-temps %s 2>&1 | FileCheck %s -DLEVEL=error --implicit-check-not=backtrace
// RUN: not %{cc} -mllvm -smemguard-error=never-read %s 2>&1 | FileCheck %s -DLEVEL=error
// RUN: %{cc} --cuda-host-only %s 2>&1 | count 0
// RUN: %{cc} -w -Werror %s 2>&1 | count 0
// RUN: %{cc} -w -save-temps %s 2>&1 | count 0
// RUN: %{cc} -mllvm -smemguard-disable=misaligned,never-read %s 2>&1 | count 0
// RUN: not %{cc} -mllvm -smemguard-disable=never-red %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN --implicit-check-not=backtrace
// UNKNOWN: smemguard has no check called 'never-red'; the checks are {{.*}}never-read

// RUN: %{cc} -emit-llvm -Xclang -disable-llvm-passes %s -o raw.ll
// RUN: %opt -passes=smemguard -disable-output raw.ll 2>&1 | FileCheck %s -DLEVEL=warning
// RUN: not %opt -passes='smemguard-verify<error=never-read>' -disable-output raw.ll 2>&1 | FileCheck %s -DLEVEL=error
// RUN: %opt -passes='smemguard<disable=never-read>' -disable-output raw.ll 2>&1 | count 0

#include <library.h>

template <class T>
__global__ void kernel() {
  // CHECK: control.cu:[[@LINE+1]]:{{[0-9]+}}: [[LEVEL]]: shared array 'unread'{{.*}} [smemguard-never-read]
  __shared__ T unread[64];
  unread[threadIdx.x] = 0;
  inLibrary();
}
template __global__ void kernel<int>();
template __global__ void kernel<float>();
