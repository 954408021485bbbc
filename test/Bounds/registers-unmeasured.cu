// With no ptxas a kernel gets 32 registers, which suit any launch, unless an instruction needs more.
// RUN: %checked -O2 -mllvm -smemguard-ptxas=%t.absent %s -o %t.ptx -Rpass-analysis=smemguard 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: FileCheck %s < %t.ptx
// RUN: %checked -O2 -mllvm -smemguard-ptxas=/bin/false %s -o - | FileCheck %s
// RUN: %checked -O2 -mllvm -smemguard-limit-registers=none %s -o - | not grep -F .maxnreg
// REMARK: 'heavy' is limited to 32 registers; it was not measured, because ptxas was not found

#include "../Inputs/chase.h"

// CHECK-LABEL: .entry heavy(
// CHECK:       .maxnreg 32
extern "C" __global__ void heavy(int *data, int rounds) { chase<100>(data, rounds); }

// CHECK-LABEL: .entry sharing(
// CHECK-NOT:   .maxn
// CHECK:       ret;
extern "C" __global__ void sharing(int *data, int rounds) {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
  chase<8>(data, rounds);
}
