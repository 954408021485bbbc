// Clang's error about externs that clash gains the fix, if they are shared.
// RUN: not %clang %bare %device -fsyntax-only -fdiagnostics-parseable-fixits %s 2>&1 | FileCheck %s --implicit-check-not=smemguard-

template <class T>
__global__ void byType(T *out) {
  // CHECK: :[[@LINE+3]]:23: error: redeclaration of 'stage' with a different type
  // CHECK: :[[@LINE+2]]:23: note: every instantiation shares the one variable 'stage'; declare it as bytes, and cast [smemguard-extern-conflict]
  // CHECK: fix-it:{{.*}}:{[[@LINE+1]]:21-[[@LINE+1]]:30}:"__align__(16) unsigned char stage_bytes[]; T *stage = reinterpret_cast<T *>(stage_bytes)"
  extern __shared__ T stage[];
}
template __global__ void byType(float *);
template __global__ void byType(double *);

template <int N>
__global__ void bySize() {
  // CHECK: :[[@LINE+1]]:25: note: {{.*}}drop 'extern' to give each its own [smemguard-extern-conflict]
  extern __shared__ int sized[N];
}
template __global__ void bySize<8>();
template __global__ void bySize<16>();

__global__ void first() { extern __shared__ int plain[]; }
// CHECK: :[[@LINE+1]]:52: note: {{.*}}give each type a name of its own [smemguard-extern-conflict]
__global__ void second() { extern __shared__ float plain[]; }

void third() { extern int host[]; }
// CHECK: error: redeclaration of 'host' with a different type
void fourth() { extern float host[]; }
