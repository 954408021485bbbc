// Checking a checked module changes nothing.
// RUN: %stock %bare %device -O1 -emit-llvm -S %s -o %t.ll
// RUN: for pass in smemguard-bounds 'smemguard<bounds>' 'smemguard<strict>' 'smemguard<recover>'; do \
// RUN:   %opt -passes=$pass -S < %t.ll > %t.once && FileCheck %s < %t.once && \
// RUN:   %opt -passes=$pass,$pass -S < %t.ll | diff %t.once - || exit 1; done
// RUN: %checked -O2 -emit-llvm %s -o %t.checked.ll
// RUN: opt -S < %t.checked.ll > %t.once
// RUN: %opt -passes='smemguard<strict>' -S < %t.checked.ll | diff %t.once -
// CHECK: call {{.*}}@__smemguard_

__global__ void kernel(int *data) {
  __shared__ int tile[8][8];
  tile[threadIdx.y][threadIdx.x] = data[0];
  __syncthreads();
  data[1] = tile[1][data[2]];
}
