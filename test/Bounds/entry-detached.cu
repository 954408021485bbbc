// The fast body takes an array's address where the stock kernel does, and not ahead of the entry test.
// DEFINE: %{ptx} = %clang %bare %device -O2 %bounds -w -S -o - %s
// RUN: %{ptx} | FileCheck %s
// RUN: %{ptx} -fcuda-short-ptr | FileCheck %s
// RUN: %if cuda %{ for flags in -g -fcuda-short-ptr -fgpu-rdc; do %clang %bare %device -O2 %bounds $flags -c %s -o %t.o || exit 1; done %}

// CHECK-LABEL: .entry fill(
// CHECK-NOT:   tile;
// CHECK:       bra
// CHECK:       mov.b{{32|64}} {{.*}}tile;
// CHECK:       ret;
// CHECK:       mov.u{{32|64}} {{.*}}tile;
// CHECK:       __smemguard_report
extern "C" __global__ void fill(float *io, int n) {
  __shared__ float tile[2048];
  int t = __nvvm_read_ptx_sreg_tid_x(), width = __nvvm_read_ptx_sreg_ntid_x();
  // The backend hoists only out of bodies with many blocks.
#pragma unroll
  for (int i = 0; i != 40; ++i)
    if (io[i] > n)
      tile[i * width + t] = io[i * width + t];
  __syncthreads();
  io[t] = tile[t];
}

// Arrays of every linkage assemble.
__shared__ float exported[512];
extern __shared__ float dynamic[];
template <int N>
__global__ void others(float *io, int n) {
  __shared__ float merged[N];
  for (int i = 0; i < n; ++i)
    io[i] = exported[i]++ + dynamic[i]++ + merged[i]++;
}
template __global__ void others<512>(float *, int);
