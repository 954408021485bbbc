// Under each option for arithmetic, the driver's instructions are nvcc's, and fast math keeps infinities.
// RUN: for flags in '' '--use_fast_math -DFAST' '-prec-div=false -prec-sqrt=false -ftz=true' '--use_fast_math -prec-div=true -prec-sqrt=true' -fmad=false; do \
// RUN:   for compiler in nvcc smemguard-nvcc; do $compiler -ptx $flags %s -o %t.ptx && FileCheck %s < %t.ptx && \
// RUN:     grep -oE '\b(sqrt|div|fma|ex2|lg2|sin|tanh)\.[a-z.]*f32' %t.ptx | sort -u > %t.$compiler || exit 1; done; \
// RUN:   diff %t.nvcc %t.smemguard-nvcc || exit 1; done
// CHECK: {{0f7F800000|2139095040|testp.inf}}

__global__ void kernel(float *p) {
  p[0] = sqrtf(p[1]);
  p[2] = p[3] / p[4];
  p[5] = p[6] * p[7] + p[8];
  p[9] = isinf(p[10]);
#ifdef FAST
  p[11] = expf(p[12]) + powf(p[13], p[14]) + tanf(p[15]) + tanhf(p[16]);
#endif
}
