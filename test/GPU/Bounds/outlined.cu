// A checked body that is a function of its own gives the kernel's results, and reports the access and its launch.
// BUILD: %clang %toolkit -O2 %bounds -S --cuda-device-only %s -o - | grep 'call.*_checked'
// BUILD: %clang %toolkit -O2 %bounds %s -o %t %cudart
// RUN: for rounds in 8 9; do %t $rounds 2>&1 | FileCheck %s --check-prefix=RIGHT --implicit-check-not=smemguard || exit 1; done
// RUN: not %t 10 2>&1 | FileCheck %s
// RIGHT: right
// CHECK:      smemguard: out-of-bounds: 4-byte write past the end of 'tile'
// CHECK-NEXT:   at {{.*}}crowded.h:17:{{.*}} thread (0,0,0)
// CHECK:        element [288], valid [0..255]
// CHECK:        launched at {{.*}}outlined.cu:[[#@LINE+15]]

#include "../../Inputs/crowded.h"
#include "Inputs/program.h"

CROWDED_KERNEL(full, 48)

// Nine rounds fail the entry test, though the ninth stores nothing.
int main(int, char **argv) {
  Shape shape{unsigned(atoi(argv[1])), {3, 5, 7}};
  unsigned *io = managed<unsigned>(32), tile[512];
  for (int i = 0; i != 32; ++i)
    io[i] = i * i;
  auto isRight = [&](int i) { return io[i] == crowded<48>(shape, tile, i, i * i); };

  full<<<1, 32>>>(io, shape);
  return verdict(32, isRight);
}
