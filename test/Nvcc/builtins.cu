// What nvcc takes and Clang alone does not. Cache hints keep their loops.
// RUN: smemguard-nvcc -ptx -DA=1 -DB=2 -DL=3 %s -o - | FileCheck %s
// RUN: not smemguard-nvcc -ptx -DMANAGED %s -o %t 2>&1 | FileCheck %s --check-prefix=MANAGED

// CHECK-LABEL: .entry poll(
// CHECK:       [[LOOP:\$L__BB[0-9_]+]]:
// CHECK:       ld.global.ca.b32
// CHECK:       bra [[LOOP]]
extern "C" __global__ void poll(int *flag) {
  while (!__ldca(flag)) {
  }
}

// CHECK-LABEL:   .entry progress(
// CHECK-COUNT-2: st.global.cg.v2.b64
extern "C" __global__ void progress(float4 *__restrict__ flag) {
  __stcg(flag, float4{1});
  __stcg(flag, float4{2});
}

// CHECK-LABEL: .entry others(
// CHECK-DAG:   tanh.approx.f32
// CHECK-DAG:   atom.{{.*}}add
extern "C" __global__ void others(float *x, int *n) {
  register int one = 1;
  *x = __tanhf(*x);
  __nv_atomic_add(n, one, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
}

// CHECK-LABEL: .entry constant(
// CHECK-NOT:   .local
// CHECK:       ret;
struct Map {
  long words[16];
};
#ifndef CUTLASS_GRID_CONSTANT
#define CUTLASS_GRID_CONSTANT
#endif
extern "C" __global__ void constant(CUTLASS_GRID_CONSTANT const Map map) { asm volatile("" ::"l"(&map) : "memory"); }

#ifdef MANAGED
// MANAGED: builtins.cu:[[#@LINE+1]]:{{.*}}error: {{.*}}use cudaMallocManaged
__device__ __managed__ int count;
#endif
