// A wmma load or store gets a shared address where its rows are sure to be aligned, and only there.
// REQUIRES: cuda
// RUN: %clang %toolkit %device %bounds -O2 -w -S %s -o - | FileCheck %s

#include <mma.h>

using namespace nvcuda::wmma;

__device__ __forceinline__ void copy(float *from, unsigned stride, float *out) {
  fragment<accumulator, 16, 16, 16, float> sums;
  from[threadIdx.x % 16] = *out;
  load_matrix_sync(sums, from, stride, mem_row_major);
  store_matrix_sync(out, sums, 16, mem_row_major);
}

__shared__ alignas(32) float tile[4096];

// CHECK-LABEL: .entry aligned(
// CHECK:       wmma.load{{.*}}.m16n16k16.shared.f32
// CHECK:       wmma.store{{.*}}.m16n16k16.f32
extern "C" __global__ void aligned(float *out) { copy(tile + threadIdx.x / 32 * 20, 20, out); }

// CHECK-LABEL: .entry dynamic(
// CHECK:       wmma.load{{.*}}.m16n16k16.shared.f32
extern "C" __global__ void dynamic(float *out) {
  extern __shared__ float pool[];
  copy(pool + 4, 16, out);
}

// CHECK-LABEL: .entry oddStart(
// CHECK-NOT:   wmma{{.*}}.shared
extern "C" __global__ void oddStart(float *out) { copy(tile + threadIdx.x / 32 * 18, 20, out); }

// CHECK-LABEL: .entry oddStride(
// CHECK-NOT:   wmma{{.*}}.shared
extern "C" __global__ void oddStride(float *out) { copy(tile, 18, out); }

// CHECK-LABEL: .entry anyStride(
// CHECK-NOT:   wmma{{.*}}.shared
extern "C" __global__ void anyStride(float *out, unsigned stride) { copy(tile, stride, out); }

// CHECK-LABEL: .entry eitherMemory(
// CHECK-NOT:   wmma{{.*}}.shared
// CHECK:       .entry __smemguard_roomy
extern "C" __global__ void eitherMemory(float *out, bool shared) { copy(shared ? tile : out + 256, 16, out); }
