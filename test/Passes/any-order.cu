// Whatever the order of the passes, a static array stays one, the module assembles, and checks that were asked for go in.
// REQUIRES: cuda
// RUN: %clang %bare %device -w -O2 -Xclang -disable-llvm-passes -emit-llvm -c %s -o %t.bc
// RUN: passes='smemguard smemguard-verify smemguard-lower-extern smemguard-bounds smemguard-early smemguard-early<strict> smemguard-late smemguard-late<bounds> smemguard-final'
// RUN: for first in $passes; do for second in $passes; do \
// RUN:   %opt -smemguard-limit-registers=none -passes="$first,function(sroa,instcombine<no-verify-fixpoint>),globalopt,$second" %t.bc -o %t.out.bc && \
// RUN:   llc -O0 -mcpu=sm_90 -mattr=+ptx80 %t.out.bc -o %t.ptx && FileCheck %s < %t.ptx && \
// RUN:   ptxas -O0 -arch=sm_90 %t.ptx -o %t.cubin || { echo "$first,$second"; exit 1; }; done; done
// CHECK: {{^[[:space:]]*(\.weak )?}}.shared {{.*}}tile[256];

// RUN: for second in smemguard smemguard-bounds smemguard-late smemguard-final; do \
// RUN:   %opt -passes="smemguard-early<strict;recover>,$second" -S %t.bc | \
// RUN:   FileCheck %s --check-prefix=CHECKED --implicit-check-not=__smemguard_pin --implicit-check-not=__smemguard_subscript || exit 1; done
// CHECKED: tile = internal addrspace(3) global
// CHECKED: @__smemguard_dynamic =
// CHECKED: call void @__smemguard_report{{(_recover)?}}(

// The options on registers reach the later pass too.
// RUN: %opt -passes='smemguard-early<bounds>,smemguard-late' -S %t.bc | grep nvvm.maxnreg
// RUN: %opt -passes='smemguard-early<bounds;limit-registers=none>,smemguard-late' -S %t.bc | not grep -e nvvm.maxnreg -e smemguard.pending

__global__ void kernel(int *data) {
  __shared__ int tile[8][8];
  extern __shared__ int sums[32];
  if (data[0])
    tile[threadIdx.y][threadIdx.x] = data[0];
  else
    sums[threadIdx.x] = 0;
  __syncthreads();
  data[1] = tile[1][data[2]] + sums[data[3]];
}
