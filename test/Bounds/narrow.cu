// A test has 32 bits wherever its index cannot wrap round them into the array.
// RUN: %checked -O2 %s -o - | FileCheck %s

extern __shared__ int a[];

// CHECK-LABEL: .entry row(
// CHECK-NOT:   setp.{{..}}.{{[su]}}64
// CHECK:       setp.{{..}}.u32
// CHECK-NOT:   setp.{{..}}.{{[su]}}64
// CHECK:       ld.shared
extern "C" __global__ void row(int *data) {
  data[1] = reinterpret_cast<int (*)[10]>(a)[threadIdx.x][data[0]];
}

// An index of -1u is far past the end, not one before the row.
// CHECK-LABEL: .entry unsignedColumn(
// CHECK:       setp.{{..}}.u64
// CHECK:       ld.shared
extern "C" __global__ void unsignedColumn(unsigned *data) {
  data[1] = reinterpret_cast<int (*)[10]>(a)[threadIdx.x][data[0]];
}

// CHECK-LABEL: .entry anyRow(
// CHECK:       setp.{{..}}.u64
// CHECK:       ld.shared
extern "C" __global__ void anyRow(int *data) {
  data[2] = reinterpret_cast<int (*)[10]>(a)[data[0]][data[1]];
}
