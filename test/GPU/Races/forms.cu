// Each kind of synchronisation orders what it should, and no more: every kernel is silent, and is reported once its
// argument takes the order away.
// REQUIRES: clusters
// BUILD: %clang %toolkit -O2 -mllvm -smemguard-races -mllvm -smemguard-uninit -w %s -o %t %cudart
// RUN: %t 2>&1 | count 0
// RUN: not %t bugs 2>&1 | FileCheck %s --implicit-check-not='smemguard: {{race|barrier}}'
// RUN: env SMEMGUARD_OPTIONS=sample=4 %t 2>&1 | FileCheck %s --check-prefix=SAMPLED
// RUN: env SMEMGUARD_OPTIONS=shadow_mb=8 %t 2>&1 | FileCheck %s --check-prefix=FULL
// RUN: env SMEMGUARD_OPTIONS=format=json not %t bugs 2>&1 | grep '"name":"barrier"' > %t.json && not grep '"limit"' %t.json
// FULL: smemguard: summary: 0 faults
// FULL: not checked
// SAMPLED: smemguard: summary: 0 faults
// SAMPLED-NEXT: races were looked for in {{[0-9]+}} of {{[0-9]+}} blocks (2{{[45]}}.

#include <cuda/atomic>
#include <stdio.h>

#define PTX(...) asm volatile(__VA_ARGS__ : "memory")
#define KERNEL(Name) __global__ void Name(int *io, bool bug)
#define t int(threadIdx.x)

__device__ unsigned at(const void *p) { return __cvta_generic_to_shared(p); }
__device__ void waitFor(const void *barrier, unsigned parity) {
  PTX("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again; }" ::"r"(at(barrier)), "r"(parity));
}

// CHECK: smemguard: race: 4-byte {{.*}} of 'halves[
// CHECK: hint: the two threads are in one warp; add __syncwarp()
KERNEL(partOfWarp) {
  __shared__ int halves[32];
  halves[t] = t;
  __syncwarp(t < 16 ? 0xffff : 0xffff0000);
  io[t] = halves[t ^ (bug ? 16 : 8)];
}

// CHECK: smemguard: race: 1-byte {{.*}} of 'bytes[77]'
KERNEL(oneByte) {
  __shared__ volatile char bytes[128];
  bytes[t] = t;
  io[t] = bytes[bug && t == 3 ? 77 : t];
}

// CHECK: smemguard: race: 4-byte write of 'winner' races with another write
KERNEL(rivals) {
  __shared__ int winner;
  winner = bug ? t : 7;
  __syncthreads();
  io[t] = winner;
}

// CHECK: smemguard: race: {{.*}}'handed[
KERNEL(named) {
  __shared__ int handed[32];
  if (t < 32) {
    handed[t] = t;
    PTX("bar.arrive 1, 64;" ::);
    return;
  }
  if (bug)
    PTX("bar.arrive 1, 64;" ::);
  else
    PTX("bar.sync 1, 64;" ::);
  io[t] = handed[t - 32];
}

// CHECK: smemguard: race: {{.*}}'stages[
// CHECK: hint: the copy may be under way
KERNEL(copies) {
  __shared__ int stages[2][128];
  for (int stage = 0; stage != 2; ++stage) {
    PTX("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(at(&stages[stage][t])), "l"(io + 512 + t));
    PTX("cp.async.commit_group;" ::);
  }
  PTX("cp.async.wait_group 1;" ::);
  __syncthreads();
  io[t] = stages[bug][127 - t];
}

// CHECK: smemguard: race: {{.*}}'loaded[
// Either access may be the first.
// CHECK: hint: {{the bulk copy may be under way|.*have its thread wait for the copy first}}
KERNEL(stalePhase) {
  __shared__ alignas(16) int loaded[64];
  __shared__ unsigned long long full;
  if (!t)
    PTX("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(at(&full)));
  for (int round = 0; round != 2; ++round) {
    __syncthreads();
    if (!t) {
      PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 256, [%2];" ::"r"(at(loaded)), "l"(io + 512), "r"(at(&full)));
      if (!bug || !round)
        PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 256;" ::"r"(at(&full)));
    }
    waitFor(&full, bug ? 0 : round);
    io[t] += loaded[t];
  }
  __syncthreads();
  if (bug && !t)
    PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 256;" ::"r"(at(&full)));
  waitFor(&full, 1);
}

// CHECK: smemguard: race: {{.*}}'message'
KERNEL(flag) {
  __shared__ int message, ready;
  cuda::atomic_ref<int, cuda::thread_scope_block> isReady(ready);
  if (!t)
    ready = message = 0;
  __syncthreads();
  if (!t) {
    message = io[1];
    if (bug)
      isReady.store(1, cuda::memory_order_relaxed);
    else
      isReady.store(1, cuda::memory_order_release);
  } else if (t == 32) {
    while (!isReady.load(cuda::memory_order_acquire))
      ;
    io[0] = message;
  }
}

__device__ __noinline__ int exchange(int *row, int value, bool skip) {
  row[t] = value;
  if (!skip)
    __syncthreads();
  return row[blockDim.x - 1 - t];
}

// CHECK: smemguard: race: {{.*}}'whole[
// CHECK: hint: add __syncthreads()
KERNEL(allTheMemory) {
  extern __shared__ int whole[];
  if (!t)
    reinterpret_cast<char *>(whole)[0] = io[0];
  io[t] = exchange(whole + 227 * 256 - 1024, t, bug);
}

// CHECK: smemguard: uninit: 4-byte read of 'sums[{{[0-9]+}}]', which nothing
// CHECK: the value reaches global memory
KERNEL(throughShuffles) {
  __shared__ int sums[32], total;
  if (t < 8)
    sums[t] = io[t];
  __syncwarp();
  int sum = sums[t];
  sum = bug || t < 8 ? sum : 0;
  for (int step = 16; step; step /= 2)
    sum += __shfl_down_sync(~0u, sum, step);
  if (!t)
    total = sum;
  __syncwarp();
  io[t] = total;
}

__device__ __noinline__ int lookUp(const int *table, int key) { return table[key]; }

// CHECK: smemguard: uninit: 4-byte read of 'table[31]', which nothing
// CHECK: the value goes into an address
KERNEL(throughCallAndArray) {
  __shared__ int table[32];
  if (t < 31)
    table[t] = io[t];
  __syncwarp();
  int found[4];
  for (int i = 0; i < 4; ++i)
    found[(i + io[600]) & 3] = lookUp(table, (t + i) & 31);
  if (bug || t < 28)
    io[1024 + (found[io[601] & 3] & 31)] = 1;
}

// A thread that has exited counts as arrived.
KERNEL(earlyExit) {
  __shared__ int left[128];
  left[t] = t;
  if (t >= 64)
    return;
  __syncthreads();
  io[t] = left[t + 64];
}

// So does one that exits in inline PTX, and its block gives its shadow back.
// CHECK: smemguard: race: {{.*}}'kept[
KERNEL(inlineExit) {
  __shared__ int kept[128];
  kept[t] = t;
  if (t >= 96)
    PTX("exit;" ::);
  PTX("{ .reg .pred p; setp.ge.s32 p, %0, 64; @p exit; }" ::"r"(t));
  if (!bug)
    __syncthreads();
  io[t] = kept[t + 64];
}

// The card may end this kernel, so it comes last.
// CHECK: smemguard: barrier: the mask 0xfffffffe of __syncwarp leaves out its caller
KERNEL(mask) {
  __shared__ volatile int own[32];
  own[t] = t;
  if (bug || t)
    __syncwarp(~1u);
  io[t] = own[t];
}

// CHECK: smemguard: summary:

int main(int argc, char **) {
  int *io;
  cudaMalloc(&io, 8192);
  cudaMemset(io, 0, 8192);
  cudaFuncSetAttribute(allTheMemory, cudaFuncAttributeMaxDynamicSharedMemorySize, 227 << 10);
  bool bug = argc > 1;
  partOfWarp<<<400, 32>>>(io, bug);
  oneByte<<<400, 128>>>(io, bug);
  rivals<<<400, 128>>>(io, bug);
  named<<<400, 64>>>(io, bug);
  copies<<<400, 128>>>(io, bug);
  stalePhase<<<400, 64>>>(io, bug);
  flag<<<400, 64>>>(io, bug);
  allTheMemory<<<400, 1024, 227 << 10>>>(io, bug);
  throughShuffles<<<400, 32>>>(io, bug);
  throughCallAndArray<<<400, 32>>>(io, bug);
  earlyExit<<<40000, 128>>>(io, bug);
  inlineExit<<<40000, 128>>>(io, bug);
  mask<<<1, 32>>>(io, bug);
  if (cudaError_t error = cudaDeviceSynchronize())
    puts(cudaGetErrorString(error));
}
