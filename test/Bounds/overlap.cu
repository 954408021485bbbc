// Keys are loaded ahead of the tests before them, unless a store or a branch of the program comes between.
// RUN: %checked -O2 %s -o - | FileCheck %s

#define KERNEL(Name) extern "C" __global__ void Name(int *keys, int *out)
__shared__ int table[64];

// CHECK-LABEL: .entry together(
// CHECK:       bra
// CHECK-NOT:   ld.global
// CHECK:       ret;
KERNEL(together) { *out = table[keys[0]] + table[keys[32]] + table[keys[64]]; }

// CHECK-LABEL: .entry afterStore(
// CHECK:       bra
// CHECK:       st.global
// CHECK-NEXT:  ld.global
KERNEL(afterStore) {
  out[0] = table[keys[0]];
  out[1] = table[keys[32]];
}

// CHECK-LABEL: .entry guarded(
// CHECK-NOT:   +128]
// CHECK:       ld.shared
// CHECK:       bra
// CHECK:       ld.global{{.*}}+128]
KERNEL(guarded) {
  if (table[keys[0]])
    *out = table[keys[32]];
}

KERNEL(fill) { table[*keys & 63] = *out; }
