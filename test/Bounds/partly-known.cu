// An access whose extent is not known is never called safe, and what is known of it is still tested.
// RUN: for level in 0 2; do %verdicts -O$level %s || exit 1; done
// RUN: for level in 0 2; do %checked -O$level %s -o - | FileCheck %s || exit 1; done

using Shared = __attribute__((address_space(3))) char *;

// CHECK-LABEL: .entry multiply(
// CHECK:       trap;
extern "C" __global__ void multiply(bool far, float *out) {
  __shared__ __attribute__((aligned(128))) char tile[2048];
  // The optimiser drops from the mask the bits that the alignment clears.
  unsigned long long descriptor = ((unsigned)(unsigned long)(Shared)tile + far * 2048 & 0x3ffff) >> 4 | 8ull << 16;
#ifdef __OPTIMIZE__
  // expected-remark@+5 {{wgmma of 'tile' is checked once, at entry}}
#else
  // expected-remark@+3 {{wgmma of 'tile' is checked in place}}
#endif
  // expected-remark@+1 {{wgmma is unchecked: its extent is in a matrix descriptor}}
  asm volatile("{ .reg .b64 a; xor.b64 a, %1, 8; wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %0, %0, %0}, a, %1, 1, 1, 1, 0, 0; }" : "+f"(*out) : "l"(descriptor));
}
