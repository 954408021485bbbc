// A tensor map is looked up once a thread, and a rank is compared with the cluster's size.
// RUN: %verdicts -O2 %s
// RUN: %checked -O2 -emit-llvm %s -o - | FileCheck %s --implicit-check-not=__smemguard_find_box

#define ADDRESS(p) "r"((unsigned)__cvta_generic_to_shared(p))
#define STORE(mode, map, tile) asm volatile("cp.async.bulk.tensor.2d.global.shared::cta" mode ".bulk_group [%0, {%2, %2}], [%1];" ::"l"(map), ADDRESS(tile), "r"(0) : "memory")

// CHECK-LABEL: define {{.*}}@stores(
// CHECK:       [[KNOWN:%[0-9a-z.]+]] = phi i32 {{.*}}[ 0,
// CHECK:       icmp {{.*}} [[KNOWN]], 0
// CHECK:       @__smemguard_boxes_v1
extern "C" __global__ void stores(const void *map, const volatile int *more) {
  __shared__ __align__(128) char tile[1024];
  while (*more)
    STORE("", map, tile);         // expected-remark {{cp.async.bulk.tensor of 'tile' is checked in place}}
  STORE(".im2col::w", map, tile); // expected-remark {{is unchecked: its size is in a tensor map}}
}

// A run of boxes shares one look-up and one test, which has a report for each swizzle.
// CHECK-LABEL: define {{.*}}@run(
// CHECK-COUNT-4: call {{.*}}@__smemguard_report(
// CHECK-NOT:   call {{.*}}@__smemguard_report(
extern "C" __global__ void run(const void *map, int at) {
  __shared__ __align__(1024) char tile[8192];
#pragma unroll
  for (int box = 0; box < 4; ++box)
    STORE("", map, tile + at + 1024 * box); // expected-remark {{is checked in place}}
}

// CHECK-LABEL: define {{.*}}@peer(
// CHECK:       sreg.cluster.nctarank
extern "C" __global__ void peer(int *out, int rank) {
  __shared__ int cell;
  *out = *(int *)__nvvm_mapa(&cell, rank); // expected-remark {{load of 'cell' is checked in place}}
}

// CHECK-LABEL: define {{.*}}@arrives(
// CHECK:       sreg.cluster.nctarank
extern "C" __global__ void arrives(int rank) {
  __shared__ long barrier;
  // expected-remark@+1 {{mbarrier of 'barrier' is checked in place}}
  asm volatile("{ .reg .b32 there; mapa.shared::cluster.u32 there, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [there]; }" ::ADDRESS(&barrier), "r"(rank));
}

// CHECK-LABEL: define {{.*}}@multicasts(
// CHECK:       sreg.cluster.nctarank
extern "C" __global__ void multicasts(const void *from, short ranks) {
  __shared__ __align__(16) char tile[64];
  __shared__ long barrier;
  // expected-remark@+2 {{of 'tile' is checked in place}}
  // expected-remark@+1 {{of 'barrier' is proved safe}}
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], 64, [%2], %3;" ::ADDRESS(tile), "l"(from), ADDRESS(&barrier), "h"(ranks));
}

// CHECK-LABEL: define {{.*}}@first(
// CHECK-NOT:   sreg.cluster.nctarank
// CHECK:       ret void
extern "C" __global__ void first(int *out) {
  __shared__ int cell;
  *out = *(int *)__nvvm_mapa(&cell, 0); // expected-remark {{load of 'cell' is proved safe}}
}
