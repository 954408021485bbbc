// A matrix operand is held to the extent of its shape and descriptor: each array is just large enough, until SHORT.
// RUN: %verdicts -O2 %s
// RUN: %checked -O2 -DSHORT=16 -Rpass=smemguard %s -o /dev/null 2>&1 | not grep 'proved safe'

#ifndef SHORT
#define SHORT 0
#endif
using u64 = unsigned long long;
enum Swizzle : u64 { None,
                     By128,
                     By64,
                     By32 };

__device__ __forceinline__ u64 describe(void *start, u64 leading, u64 stride, u64 swizzle) {
  return ((unsigned)__cvta_generic_to_shared(start) & 0x3ffff) >> 4 | leading / 16 << 16 | stride / 16 << 32 | swizzle << 62;
}

#define CASE(name, text, bytes, ...)                                               \
  __global__ void name(int *out) {                                                 \
    __shared__ __align__(1024) char tile[bytes - SHORT];                           \
    asm volatile(text : "+r"(*out) : "l"(describe(tile, __VA_ARGS__)) : "memory"); \
  }
#define WGMMA(form, rest) "wgmma.mma_async" form " {%0}, " rest ";"
#define B(shape, transposed) WGMMA(".sync.aligned." shape ".f32.bf16.bf16", "{%0}, %1, 1, 1, 1, " transposed)

// expected-remark@+1 {{wgmma of 'tile' is proved safe}}
CASE(plain, B("m64n16k16", "0"), 512, 128, 256, None)
// expected-remark@+1 {{proved safe}}
CASE(by128, B("m64n256k16", "0"), 31 * 1024 + 7 * 128 + 32, 16, 1024, By128)
// expected-remark@+1 {{proved safe}}
CASE(by64, B("m64n24k16", "0"), 2 * 512 + 7 * 64 + 32, 16, 512, By64)
// expected-remark@+1 {{proved safe}}
CASE(by32, B("m64n8k16", "0"), 256, 16, 256, By32)
// expected-remark@+1 {{proved safe}}
CASE(plainTransposed, B("m64n24k16", "1"), 2 * 128 + 1024 + 128, 1024, 128, None)
// expected-remark@+1 {{proved safe}}
CASE(by128Transposed, B("m64n128k16", "1"), 4096 + 2048, 4096, 1024, By128)
// expected-remark@+1 {{proved safe}}
CASE(operandA, WGMMA(".sync.aligned.m64n8k32.s32.s8.s8", "%1, %1, 1"), 2048, 128, 256, None)
// expected-remark@+1 {{proved safe}}
CASE(sparse, WGMMA(".sp.sync.aligned.m64n8k32.f32.f16.f16", "{%0}, %1, %0, 0, 1, 1, 1, 0"), 512, 128, 0, None)

// The instruction descriptor gives N = 64 and M = 256, and each block of a pair holds half.
// expected-remark@+1 {{tcgen05.mma of 'tile' is proved safe}}
CASE(fifthB, "tcgen05.mma.cta_group::2.kind::f16 [%0], [%0], %1, 0x10100010, 1;", 3 * 1024 + 928, 16, 1024, By128)
// expected-remark@+1 {{proved safe}}
CASE(fifthA, "tcgen05.mma.cta_group::2.kind::f16 [%0], %1, %1, 0x10100010, 1;", 15 * 1024 + 928, 16, 1024, By128)
// expected-remark@+1 {{tcgen05.cp of 'tile' is proved safe}}
CASE(fifthCopy, "tcgen05.cp.cta_group::1.32x128b.warpx4 [%0], %1;", 512, 16, 128, None)

// Descriptors that are advanced as CuTe does it keep their array, and share one test.
// RUN: %checked -O2 -emit-llvm %s -o - | FileCheck %s
// CHECK-LABEL: define {{.*}}@advanced(
// CHECK:       icmp ugt {{.*}}, 31744
// CHECK-NOT:   icmp
// CHECK:       wgmma.mma_async
// CHECK-NOT:   icmp
// CHECK:       wgmma.mma_async
extern "C" __global__ void advanced(int *out, const int *stages, int steps) {
  __shared__ __align__(1024) char ring[32768];
  u64 first = describe(ring, 16, 1024, By128);
  int d = 0;
  for (int step = 0; step < steps; ++step) {
    unsigned low = unsigned(first) + stages[step] * 64;
#pragma unroll
    for (unsigned k = 0; k < 8; k += 2)
      // expected-remark@+1 {{wgmma of 'ring' is checked in place}}
      asm volatile(B("m64n8k16", "0") : "+r"(d) : "l"(first >> 32 << 32 | (low + k)));
  }
  *out = d;
}
