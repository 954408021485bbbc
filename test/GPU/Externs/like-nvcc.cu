// Every form of sized extern gives the results that nvcc's static arrays give.
// BUILD: nvcc -w -arch=compute_75 -cudart=shared %s -o %t.nvcc
// BUILD: for level in %levels; do \
// BUILD:   %clang %toolkit -O$level -w %s -o %t.$level %cudart && \
// BUILD:   %clang %toolkit -O$level -w %bounds %s -o %t.$level.checked %cudart || exit 1; done
// BUILD: %clang %toolkit -O2 -w -mllvm -smemguard-sized-extern=static %s -o %t.static %cudart
// RUN: %t.nvcc > %t.expected
// RUN: FileCheck %s < %t.expected
// RUN: %t.static 2>&1 | diff %t.expected -
// RUN: for level in %levels; do %t.$level 2>&1 | diff %t.expected - && %t.$level.checked 2>&1 | diff %t.expected - || exit 1; done

#include <cstdio>

struct Pair {
  int a;
  double b;
};
extern __shared__ int atFile[32];
extern __shared__ int rest[];
namespace space {
extern __shared__ __align__(256) char aligned[33];
}

template <class T, int N>
__device__ T *typed() {
  extern __shared__ T inTemplate[N];
  return inTemplate;
}

__device__ unsigned dynamicBytes() {
  unsigned bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  return bytes;
}

__device__ __noinline__ int mirror(int value) {
  atFile[threadIdx.x] = value;
  rest[threadIdx.x] = 100 * value;
  __syncthreads();
  return atFile[31 - threadIdx.x] + rest[31 - threadIdx.x] + dynamicBytes();
}

// CHECK: forms: no error: 31162 1038
__global__ void forms(int *out) {
  extern __shared__ short grid[4][8];
  extern __shared__ Pair pair;
  extern __shared__ int scalar;
  int t = threadIdx.x, u = 31 - t;
  grid[t / 8][t % 8] = t, space::aligned[t] = t, typed<double, 32>()[t] = 1000 * t;
  if (t == 0)
    pair = {20, 30}, scalar = 50;
  __syncthreads();
  out[t] = grid[u / 8][u % 8] + space::aligned[u] + typed<double, 32>()[u] + pair.a + pair.b + scalar;
  if (t == 31)
    out[t] = sizeof grid + 974 + __cvta_generic_to_shared(space::aligned) % 256;
}

// CHECK: narrow: no error: 3259 128
__global__ void narrow(int *out) { out[threadIdx.x] = mirror(threadIdx.x); }

// CHECK: wide: no error: 3394 256
__global__ void wide(int *out) {
  extern __shared__ double before[32];
  before[threadIdx.x] = threadIdx.x ? 0 : 7;
  int seen = mirror(threadIdx.x);
  out[threadIdx.x] = seen + before[threadIdx.x];
}

__device__ __noinline__ int negated(int value) { return -mirror(value); }
__device__ int (*volatile table[])(int) = {mirror, negated};

// CHECK: indirect: no error: -3228 -97
__global__ void indirect(int *out) {
  extern __shared__ double mine[32];
  mine[threadIdx.x] = 31;
  int seen = table[1](threadIdx.x);
  out[threadIdx.x] = seen + mine[31 - threadIdx.x];
}

// CHECK: listed: no error: 2 1
__global__ void listed(int *out) {
  extern __shared__ int front[32], back[32];
  int *buffers[] = {front, back};
  int t = threadIdx.x;
  front[t] = 1, back[t] = 2;
  __syncthreads();
  out[t] = buffers[~t & 1][31 - t];
}

// CHECK: aliased: no error: 2 2
__global__ void aliased(int *out) {
  extern __shared__ int other[];
  rest[threadIdx.x] = 1;
  other[threadIdx.x] = 2;
#ifndef __clang__
  __syncthreads(); // nvcc too takes the two for separate arrays.
#endif
  out[threadIdx.x] = rest[threadIdx.x];
}

void run(const char *name, void (*kernel)(int *), int bytes) {
  int *out, seen[32] = {};
  cudaMalloc(&out, sizeof seen);
  kernel<<<1, 32, bytes>>>(out);
  cudaMemcpy(seen, out, sizeof seen, cudaMemcpyDeviceToHost);
  printf("%s: %s: %d %d\n", name, cudaGetErrorString(cudaGetLastError()), seen[0], seen[31]);
}

int main() {
  run("forms", forms, 0);
  run("narrow", narrow, 128);
  run("wide", wide, 256);
  run("indirect", indirect, 128);
  run("listed", listed, 0);
  run("aliased", aliased, 128);
}
