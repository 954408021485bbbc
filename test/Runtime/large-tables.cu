// Tables that are larger than the mailbox arrive whole.
// RUN: %checked_ir=strict %s | %tables > %t.tables
// RUN: %asan -o %t
// RUN: test $(wc -c < %t.tables) -gt 65536
// RUN: not %t tables=%t.tables kernel=rows var=Tile line=7 limit=8 offset=8 launch 2>&1 | FileCheck %s
// RUN: %t tables=%t.tables kernel=rows var=Tile line=7 limit=8 offset=7 launch 2>&1 | count 0

// CHECK:      smemguard: subobject: 4-byte write past the end of a row or member of 'Tile'
// CHECK-NEXT: at app.cu:7:{{[0-9]+}} in rows, thread
// CHECK-NEXT: element [8], valid [0..7]

#define JOIN(A, B) A##B
#define TWICE(Name) JOIN(Name, Name)
#define TIMES16(Name) TWICE(TWICE(TWICE(TWICE(Name))))
#define LONG_NAME TIMES16(TIMES16(TIMES16(a_very_long_name_)))

__global__ void padding(int At) {
  __shared__ volatile int LONG_NAME[2];
  LONG_NAME[At] = 1;
}

#line 5 "app.cu"
extern "C" __global__ void rows(int At) {
  __shared__ volatile int Tile[4][8];
  Tile[1][At] = 1;
}
