// A static kernel has its name from the source, though -fgpu-rdc adds to its symbol.
// RUN: %checked_ir -fgpu-rdc %s > %t.ll && %tables < %t.ll > %t.tables
// RUN: %asan -o %t
// RUN: symbol=$(grep -o '_ZL4pokei__intern__[0-9a-f]*' %t.ll | head -1)
// RUN: not %t tables=%t.tables kernel=$symbol var=slots line=13 offset=8 limit=8 launch 2>&1 | FileCheck %s
// RUN: %t kernel=$symbol bytes=50000 launch 2>&1 | FileCheck %s --check-prefix=REFUSED
// CHECK:   in poke(int), thread
// REFUSED: refused to launch poke(int) with

static __global__ void poke(int at) {
  __shared__ volatile int slots[2];
  slots[0] = 0;
  slots[at] = 1;
}

void run() { poke<<<1, 1>>>(0); }
