// A thread that exits in inline PTX leaves its block's shadow first. Where PTX goes elsewhere, the checks stop.
// RUN: %clang %bare %device -w -O2 -mllvm -smemguard-races -S -emit-llvm -o - %s | FileCheck %s

#define t __nvvm_read_ptx_sreg_tid_x()
#define KERNEL(Name, ...)                    \
  extern "C" __global__ void Name(int *io) { \
    __shared__ int tile[64];                 \
    tile[io[t]] = t;                         \
    asm volatile(__VA_ARGS__ : "memory");    \
    io[t] = tile[io[t]];                     \
  }

// CHECK-LABEL: define{{.*}} @exits.smemguard(
// CHECK-NOT:   @__smemguard_shadow_stop(
// CHECK:       @__smemguard_shadow_leave(
// CHECK:       asm sideeffect "{{.*}}exit;
// CHECK:       @__smemguard_shadow_leave(
KERNEL(exits, "{ .reg .pred p; setp.ge.s32 p, %0, 32; @p exit; }" ::"r"(t))

// CHECK-LABEL: define{{.*}} @returns.smemguard(
// CHECK:       @__smemguard_shadow_stop(
// CHECK-NEXT:  asm sideeffect "ret;"
KERNEL(returns, "ret;" ::)

// CHECK-LABEL: define{{.*}} @calls.smemguard(
// CHECK:       @__smemguard_shadow_stop(
// CHECK:       asm sideeffect "call
KERNEL(calls, "call.uni elsewhere;" ::)

// CHECK-LABEL: define{{.*}} @skips.smemguard(
// CHECK-NOT:   @__smemguard_shadow_{{stop|leave}}(
// CHECK:       asm sideeffect "{{.*}}bra
KERNEL(skips, "{ bra over; over: }" ::)
