// A kernel gets only the checks that its accesses need, and valid PTX at any level.
// DEFINE: %{ir} = %clang %bare %device -w -S -emit-llvm -o - %s
// RUN: %{ir} -O2 -mllvm -smemguard-races | FileCheck %s --check-prefixes=ALL,RACES
// RUN: %{ir} -O2 -mllvm -smemguard-uninit | FileCheck %s --check-prefixes=ALL,UNINIT
// RUN: %{ir} -O2 %bounds | not grep __smemguard_shadow
// RUN: %if cuda %{ for flags in "-O0 -g" "-O2 -fgpu-rdc -mllvm -smemguard-recover" "-O1 --no-cuda-gpu-arch=all --cuda-gpu-arch=sm_75"; do \
// RUN:   %clang %bare %device -w -mllvm -smemguard-races -mllvm -smemguard-uninit $flags -DFEW -c %s -o %t.o || exit 1; done %}

#define t __nvvm_read_ptx_sreg_tid_x()
#define KERNEL(Name) extern "C" __global__ void Name(int *io, int n)

__device__ __attribute__((noinline)) int swapIn(int *row, int value) {
  row[t] = value;
  __syncthreads();
  return row[t ^ 1];
}

// A helper gets the block's shadow as parameters.
// ALL-LABEL: define{{.*}} @helped.smemguard(
// ALL: call {{.*}}swapIn{{.*}}smemguard{{.*}}, ptr {{[^,]*}}, ptr {{[^,]*}}, i32 {{[^,]*}}, i32 {{[^,]*}})
KERNEL(helped) {
  __shared__ int row[64];
  io[t] = swapIn(row, n);
}

#ifndef FEW
// Its read has no write beside it, and so leaves no stamp.
// ALL-LABEL: define{{.*}} @tiled.smemguard(
// RACES: store atomic i64
// RACES-NOT: store atomic i64
// RACES: @llvm.nvvm.barrier.cta.sync
// RACES-NOT: store atomic i64
// RACES: @__smemguard_shadow_leave(
// UNINIT: @__smemguard_shadow_use_taint(
KERNEL(tiled) {
  __shared__ int tile[64];
  if (__nvvm_read_ptx_sreg_ctaid_x() * 64 + t < n)
    tile[t] = io[t];
  __syncthreads();
  io[t] = tile[63 - t];
}

// Two granules are stamped at once.
// RACES-LABEL: define{{.*}} @paired.smemguard(
// RACES: st.relaxed.cta.global.v2.b64
KERNEL(paired) {
  __shared__ long tile[64];
  tile[t] = t;
  __syncthreads();
  io[t] = tile[t ^ 1];
}

// Stores that data scatters are read back, and stamped only if one has been lost.
// RACES-LABEL: define{{.*}} @scattered.smemguard(
// RACES-NOT: store atomic
// RACES: load i32, ptr addrspace(3)
// RACES: @llvm.nvvm.barrier.cta.red.and
// RACES: @__smemguard_shadow_access_list(
KERNEL(scattered) {
  __shared__ int tile[64];
  if (io[t + 64])
    tile[io[t]] = t;
  __syncthreads();
  io[t] = tile[t];
}

// A thread could not hold all that it stores in a loop.
// RACES-LABEL: define{{.*}} @looped.smemguard(
// RACES-NOT: @llvm.nvvm.barrier.cta.red.and
// RACES: store atomic i64
KERNEL(looped) {
  __shared__ int tile[64];
  for (int i = t; i < n; i += 64)
    tile[io[i]] = t;
  __syncthreads();
  io[t] = tile[t];
}

// A relaxed atomic orders only beside a fence.
// RACES-LABEL: define{{.*}} @fenced.smemguard(
// RACES-NOT: _atomic(
// RACES: @llvm.nvvm.barrier.cta.sync
// RACES: @__smemguard_shadow_release_atomic(
KERNEL(fenced) {
  __shared__ int counts[64];
  io[t] = __nvvm_atom_add_gen_i(&counts[io[t]], 1);
  __syncthreads();
  counts[t + 1] = n;
  __nvvm_membar_cta();
  io[t] = __nvvm_atom_add_gen_i(counts, 1);
}

// A vote is kept apart from the code around it.
// ALL-LABEL: define{{.*}} @votes.smemguard(
// ALL: call i32 @__smemguard_shadow_exchange
KERNEL(votes) {
  __shared__ int tile[64];
  tile[io[t]] = t;
  io[t] = __nvvm_vote_ballot_sync(~0u, n) + tile[t];
}

// Its blocks would repeat, but no value that it reads matters.
// RUN: %{ir} -O2 -mllvm -smemguard-uninit | not grep dropped.smemguard
// RACES-LABEL: define{{.*}} @dropped.smemguard(
KERNEL(dropped) {
  __shared__ volatile int tile[64];
  if (t * 3 < __builtin_elementwise_abs(n - 64 * int(__nvvm_read_ptx_sreg_ctaid_y())))
    (void)tile[t ^ 1], tile[t] = t;
}

// What an unknown callee does is not guessed at.
// It may recurse, so the host is asked for deeper stacks.
// RUN: %{ir} -O2 -mllvm -smemguard-races | grep '^@__smemguard_recurses_v1 = weak'
// RUN: %{ir} -O2 -mllvm -smemguard-races -DFEW | not grep __smemguard_recurses
// ALL-LABEL: define{{.*}} @opaque.smemguard(
// ALL: @__smemguard_shadow_stop({{.*}})
// ALL-NEXT: @elsewhere(
extern "C" __device__ void elsewhere(int *);
KERNEL(opaque) {
  __shared__ int tile[64];
  elsewhere(tile);
  io[t] = tile[t];
}

// RUN: %{ir} -O2 -mllvm -smemguard-races | not grep plain.smemguard
// It is optimised otherwise all the same, and so its registers are limited.
// RUN: %{ir} -O2 -mllvm -smemguard-races -Rpass-analysis=smemguard 2>&1 | grep "'plain' is limited to 32"
// RUN: %{ir} -O2 %bounds -Rpass-analysis=smemguard 2>&1 | not grep "'plain' is limited"
KERNEL(plain) { io[t] = n; }
#endif
