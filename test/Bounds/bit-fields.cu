// A digit that inline PTX takes out is known to fit its counters. One with a bit too many is tested.
// RUN: %clang %bare %device %bounds -O2 -w -S -emit-llvm -o - %s | FileCheck %s

template <int Bits>
__device__ unsigned extracted(unsigned key, unsigned first) {
  asm("bfe.u32 %0, %1, %2, %3;" : "=r"(key) : "r"(key), "r"(first), "r"(Bits));
  return key;
}

template <int Bits>
__device__ unsigned masked(unsigned key, unsigned first) {
  unsigned mask;
  asm("bmsk.clamp.b32 %0, %1, %2;" : "=r"(mask) : "r"(0), "r"(Bits));
  return key >> first & mask;
}

#define COUNT(Name, Digit)                                               \
  extern "C" __global__ void Name(unsigned *io, unsigned first) {        \
    __shared__ unsigned counts[16];                                      \
    io[1] = __nvvm_atom_add_gen_i((int *)&counts[Digit(*io, first)], 1); \
  }

// CHECK-LABEL: define{{.*}} @fits(
// CHECK-NOT: __smemguard_report
COUNT(fits, extracted<4>)
// CHECK-LABEL: define{{.*}} @over(
// CHECK: __smemguard_report
COUNT(over, extracted<5>)
// CHECK-LABEL: define{{.*}} @maskFits(
// CHECK-NOT: __smemguard_report
COUNT(maskFits, masked<4>)
// CHECK-LABEL: define{{.*}} @maskOver(
// CHECK: __smemguard_report
COUNT(maskOver, masked<5>)
