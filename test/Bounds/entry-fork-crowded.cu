// In a kernel with no register to spare, the entry test precedes the first load if a loop follows.
// REQUIRES: cuda
// RUN: %checked -O2 %s -o - | FileCheck %s

#include "../Inputs/crowded.h"

// CHECK-LABEL: .entry full(
// CHECK-NOT:   ld.global
// CHECK:       %ntid.x
// CHECK:       ld.global
// CHECK:       End function
CROWDED_KERNEL(full, 48)

// CHECK-LABEL: .entry light(
// CHECK-NOT:   %ntid.x
// CHECK:       ld.global
// CHECK:       %ntid.x
CROWDED_KERNEL(light, 2)
