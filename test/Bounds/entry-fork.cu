// The entry test comes after a kernel's first load, wherever all threads pass it together.
// RUN: %checked -O2 %s -o - | FileCheck %s

#define t __nvvm_read_ptx_sreg_tid_x()
#define KERNEL(Name) extern "C" __global__ void Name(float *io, int n)

// CHECK-LABEL: .entry plain(
// CHECK:       ld.global
// CHECK:       %ntid.x
// CHECK:       @%p{{[0-9]+}} bra
// CHECK-NOT:   bra
// CHECK:       st.shared
// CHECK-NOT:   ld.global
// CHECK:       End function
KERNEL(plain) {
  __shared__ float tile[256];
  tile[t] = io[t];
  __syncthreads();
  io[t] = tile[255 - t];
}

// CHECK-LABEL: .entry inArm(
// CHECK:       ld.global
// CHECK:       %ntid.x
// CHECK:       st.shared
// CHECK-NOT:   ld.global
// CHECK:       End function
KERNEL(inArm) {
  __shared__ float tile[256];
  if (t < n)
    tile[t] = io[t];
  __syncthreads();
  io[t] = tile[255 - t];
}

// Threads that skip the loop must take the same body as the rest, to meet them at the barrier.
// CHECK-LABEL: .entry inLoop(
// CHECK-NOT:   bra
// CHECK:       %ntid.x
// CHECK:       atom.global
// CHECK:       bar.sync
KERNEL(inLoop) {
  __shared__ float tile[256];
  for (int i = t; i < n; i += 256)
    tile[t] = __nvvm_atom_add_gen_f(io + i, 1);
  __syncthreads();
  io[t] = tile[255 - t];
}

// A branch among these loads would make them wait for each other.
// CHECK-LABEL: .entry manyLoads(
// CHECK-NOT:   ld.global
// CHECK:       @%p{{[0-9]+}} bra
// CHECK:       ld.global
KERNEL(manyLoads) {
  __shared__ float tile[4][256];
  for (int row = 0; row != 4; ++row)
    tile[3 - row][t] = io[row * n + t];
  __syncthreads();
  io[t] = tile[n & 3][255 - t];
}
