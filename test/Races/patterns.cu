// A kernel votes twice on its pattern if its blocks repeat whole, once if they repeat in part, and otherwise not at all.
// DEFINE: %{ir} = %clang %bare %device -w -O2 -S -emit-llvm -o - %s
// RUN: %{ir} -mllvm -smemguard-races | FileCheck %s --check-prefixes=ALL,RACES
// RUN: %{ir} -mllvm -smemguard-uninit | FileCheck %s --check-prefixes=ALL,UNINIT

#define t __nvvm_read_ptx_sreg_tid_x()
#define KERNEL(Name) extern "C" __global__ void Name(int *io, int n)

// No branch may come between a load of the pattern's slot and the vote on it.
// ALL-LABEL: define{{.*}} @tiled(
// ALL:       load atomic i64
// ALL-NOT:   br i1
// ALL:       @llvm.nvvm.barrier.cta.red.and
// ALL:       load volatile i64
// ALL-NOT:   br i1
// ALL:       @llvm.nvvm.barrier.cta.red.and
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

// Data chooses which threads write, but not where.
// ALL-LABEL: define{{.*}} @chosen(
// RACES-COUNT-2: barrier.cta.red
// UNINIT-NOT: barrier.cta.red
// ALL: @__smemguard_shadow_enter(
// RUN: %{ir} -mllvm -smemguard-races | FileCheck %s --check-prefix=POSSIBLE
// POSSIBLE-LABEL: define{{.*}} @chosen.smemguard(
// POSSIBLE-NOT: define
// POSSIBLE: @__smemguard_shadow_possible_access(
KERNEL(chosen) {
  __shared__ int tile[64];
  if (io[t])
    tile[t ^ 1] = t;
  __syncthreads();
  io[t] = tile[t];
}

// It also chooses on which side of a barrier.
// ALL-LABEL: define{{.*}} @chosenLater(
// ALL-NOT: barrier.cta.red
// ALL: @__smemguard_shadow_enter(
KERNEL(chosenLater) {
  __shared__ int tile[64];
  if (io[0]) {
    __syncthreads();
    tile[t ^ 1] = t;
  }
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

// Only what follows the first barrier depends on data.
// ALL-LABEL: define{{.*}} @clearsFirst(
// RACES: barrier.cta.red
// ALL-NOT: barrier.cta.red
// ALL: @__smemguard_shadow_enter(
KERNEL(clearsFirst) {
  __shared__ int tile[64];
  tile[t ^ 1] = 0;
  __syncthreads();
  tile[io[t]] = t;
  __syncthreads();
  io[t] = tile[t];
}

// Without that barrier, the clearing may race with what does.
// ALL-LABEL: define{{.*}} @clearsLate(
// ALL-NOT: barrier.cta.red
// ALL: @__smemguard_shadow_enter(
KERNEL(clearsLate) {
  __shared__ int tile[64];
  tile[t ^ 1] = 0;
  tile[io[t]] = t;
  __syncthreads();
  io[t] = tile[t];
}

// It cannot, if it is of another array.
// ALL-LABEL: define{{.*}} @apart(
// RACES: barrier.cta.red
// ALL-NOT: barrier.cta.red
// ALL: @__smemguard_shadow_enter(
KERNEL(apart) {
  __shared__ int tile[64], other[64];
  other[t ^ 1] = n;
  tile[io[t]] = t;
  __syncthreads();
  io[t] = tile[t] + other[t];
}

// Data chooses whether the lanes meet.
// ALL-LABEL: define{{.*}} @maySync(
// ALL-NOT: barrier.cta.red
// ALL: @__smemguard_shadow_enter(
KERNEL(maySync) {
  __shared__ int tile[64];
  tile[t] = n;
  if (io[0])
    __nvvm_bar_warp_sync(~0u);
  io[t] = tile[t ^ 1];
}

// Data chooses the row and the half, but each thread keeps to its column.
// ALL-LABEL: define{{.*}} @columns(
// RACES-COUNT-2: barrier.cta.red
// UNINIT-NOT: barrier.cta.red
// ALL: @__smemguard_shadow_enter(
KERNEL(columns) {
  __shared__ short counts[8][64][2];
  ++counts[io[t] & 7][t][io[t] >> 3 & 1];
  __syncthreads();
  io[t] = counts[0][t ^ 1][0];
}

// A third half is the neighbour's.
// ALL-LABEL: define{{.*}} @spills(
// ALL-NOT: barrier.cta.red
// ALL: @__smemguard_shadow_enter(
KERNEL(spills) {
  __shared__ short counts[8][64][2];
  ++counts[io[t] & 7][t][io[t] >> 3 & 3];
  __syncthreads();
  io[t] = counts[0][t ^ 1][0];
}

// A read of the next column, with no barrier before it.
// ALL-LABEL: define{{.*}} @besideColumns(
// ALL-NOT: barrier.cta.red
// ALL: @__smemguard_shadow_enter(
KERNEL(besideColumns) {
  __shared__ int counts[8][64];
  ++counts[io[t]][t];
  io[t] = counts[0][t + 1];
}

// Data says how far a block-stride loop goes.
// ALL-LABEL: define{{.*}} @strided(
// RACES-COUNT-2: barrier.cta.red
// UNINIT-NOT: barrier.cta.red
// ALL: @__smemguard_shadow_enter(
KERNEL(strided) {
  __shared__ int row[512];
  for (int i = t, end = *io; i < end; i += __nvvm_read_ptx_sreg_ntid_x())
    row[i] = n;
  __syncthreads();
  io[t] = row[t ^ 1];
}

// With a stride of 16, the threads of any warp meet.
// ALL-LABEL: define{{.*}} @shortStride(
// ALL-NOT: barrier.cta.red
// ALL: @__smemguard_shadow_enter(
KERNEL(shortStride) {
  __shared__ int row[512];
  for (int i = t, end = *io; i < end; i += 16)
    row[i] = n;
  __syncthreads();
  io[t] = row[t ^ 1];
}
