// The checked body of a kernel with no register to spare is a function, which names no shared variable.
// REQUIRES: cuda
// RUN: %checked -O2 %s -o - | FileCheck %s
// RUN: for flags in -g -fcuda-short-ptr; do %clang %bare %device -O2 %bounds $flags -c %s -o %t.o || exit 1; done
// RUN: %checked -O2 -fgpu-rdc %s -o - | FileCheck %s --check-prefix=LINKED
// LINKED:     .entry full(
// LINKED-NOT: _checked

#include "../Inputs/crowded.h"

// CHECK-LABEL: .entry full(
// CHECK-NOT:   st.local
// CHECK:       call.uni full_$_smemguard_$_checked
// CHECK-NOT:   __smemguard_report
// CHECK:       End function
CROWDED_KERNEL(full, 48)

// CHECK-LABEL: .entry light(
// CHECK-NOT:   _checked
// CHECK:       __smemguard_report
CROWDED_KERNEL(light, 2)

// CHECK-LABEL: .func full_$_smemguard_$_checked(
// CHECK-NOT:   E4tile
// CHECK:       __smemguard_report
// CHECK-NOT:   E4tile
// CHECK:       End function
