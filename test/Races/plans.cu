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
// ALL-LABEL: define{{.*}} @helped(
// ALL: call {{.*}}swapIn{{.*}}smemguard{{.*}}, ptr {{[^,]*}}, ptr {{[^,]*}}, i32 {{[^,]*}}, i32 {{[^,]*}})
KERNEL(helped) {
  __shared__ int row[64];
  io[t] = swapIn(row, n);
}

#ifndef FEW
// No branch may come between a load of the pattern's slot and the vote on it.
// RUN: %{ir} -O2 -mllvm -smemguard-races | FileCheck %s --check-prefix=VOTE
// VOTE-LABEL: define{{.*}} @tiled(
// VOTE:       load atomic i64
// VOTE-NOT:   br i1
// VOTE:       @llvm.nvvm.barrier.cta.red.and
// VOTE:       load volatile i64
// VOTE-NOT:   br i1
// VOTE:       @llvm.nvvm.barrier.cta.red.and

// Its blocks repeat, and its read has no write beside it.
// ALL-LABEL: define{{.*}} @tiled(
// ALL: @llvm.nvvm.barrier.cta.red.and
// RACES: @__smemguard_shadow_access(
// RACES-NOT: @__smemguard_shadow_access(
// RACES: @__smemguard_shadow_quiet_read(
// RACES-NOT: @__smemguard_shadow_access(
// UNINIT: @__smemguard_shadow_use_taint(
KERNEL(tiled) {
  __shared__ int tile[64];
  if (__nvvm_read_ptx_sreg_ctaid_x() * 64 + t < n)
    tile[t] = io[t];
  __syncthreads();
  io[t] = tile[63 - t];
}

// Data chooses its addresses, so every block is checked.
// ALL-LABEL: define{{.*}} @scattered(
// ALL-NOT: barrier.cta.red
// ALL: @__smemguard_shadow_enter(
KERNEL(scattered) {
  __shared__ int tile[64];
  tile[io[t]] = t;
  __syncthreads();
  io[t] = tile[t];
}

// Data chooses which threads write.
// ALL-LABEL: define{{.*}} @chosen(
// ALL-NOT: barrier.cta.red
// ALL: @__smemguard_shadow_enter(
KERNEL(chosen) {
  __shared__ int tile[64];
  if (io[t])
    tile[t / 2] = t;
  __syncthreads();
  io[t] = tile[t];
}

// Data chooses what is read, which matters only if that may be unwritten.
// ALL-LABEL: define{{.*}} @looksUp(
// RACES: barrier.cta.red
// UNINIT-NOT: barrier.cta.red
// ALL: @__smemguard_shadow_enter(
KERNEL(looksUp) {
  __shared__ int table[64];
  table[t] = n + t;
  __syncthreads();
  io[t] = table[io[t]];
}

// The same read may race when a write is beside it.
// ALL-LABEL: define{{.*}} @looksUpEarly(
// ALL-NOT: barrier.cta.red
// ALL: @__smemguard_shadow_enter(
KERNEL(looksUpEarly) {
  __shared__ int table[64];
  table[t] = n + t;
  io[t] = table[io[t]];
}

// Shuffles and the lane's number are the same in every block.
// ALL-LABEL: define{{.*}} @byWarp(
// ALL: barrier.cta.red
// ALL: @__smemguard_shadow_enter(
KERNEL(byWarp) {
  __shared__ int tile[64];
  int lane;
  asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
  tile[__nvvm_shfl_sync_idx_i32(~0u, t / 32, 0, 31) * 32 + lane] = t;
  __syncthreads();
  io[t] = tile[t];
}

// The multiprocessor's number is not.
// ALL-LABEL: define{{.*}} @byPlace(
// ALL-NOT: barrier.cta.red
// ALL: @__smemguard_shadow_enter(
KERNEL(byPlace) {
  __shared__ int tile[64];
  int place;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(place));
  tile[t ^ place % 64] = t;
  __syncthreads();
  io[t] = tile[t];
}

// Its blocks repeat only while it gets no places.
// ALL-LABEL: define{{.*}} @optional(
// ALL: barrier.cta.red
// ALL: [[SLOT:%[0-9]+]] = select i1 {{.*}}, ptr null
// ALL: @__smemguard_shadow_enter({{.*}}, ptr [[SLOT]], i64
extern "C" __global__ void optional(int *io, const int *places) {
  __shared__ int tile[64];
  tile[places ? places[t] : t] = t;
  __syncthreads();
  io[t] = tile[t];
}

// A vote is kept apart from the code around it.
// ALL-LABEL: define{{.*}} @votes(
// ALL: call i32 @__smemguard_shadow_exchange
KERNEL(votes) {
  __shared__ int tile[64];
  tile[io[t]] = t;
  io[t] = __nvvm_vote_ballot_sync(~0u, n) + tile[t];
}

// Its blocks would repeat, but no value that it reads matters.
// ALL-LABEL: define{{.*}} @dropped(
// RACES: @__smemguard_shadow_enter(
// UNINIT-NOT: __smemguard_shadow
KERNEL(dropped) {
  __shared__ volatile int tile[64];
  if (t * 3 < __builtin_elementwise_abs(n - 64 * int(__nvvm_read_ptx_sreg_ctaid_y())))
    (void)tile[t ^ 1], tile[t] = t;
}

// What an unknown callee does is not guessed at.
// ALL-LABEL: define{{.*}} @opaque(
// ALL: @__smemguard_shadow_stop({{.*}})
// ALL-NEXT: @elsewhere(
extern "C" __device__ void elsewhere(int *);
KERNEL(opaque) {
  __shared__ int tile[64];
  elsewhere(tile);
  io[t] = tile[t];
}

// ALL-LABEL: define{{.*}} @plain(
// ALL-NOT: __smemguard
// ALL: ret void
KERNEL(plain) { io[t] = n; }
#endif
