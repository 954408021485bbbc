// Blocks that have been checked often enough hide no race of a later launch that differs from them.
// BUILD: %clang %toolkit -O2 -mllvm -smemguard-races -w %s -o %t %cudart
// RUN: %t 2>&1 | count 0
// RUN: not %t bugs 2>&1 | FileCheck %s --implicit-check-not=covered --implicit-check-not=turns

#define t int(threadIdx.x)

// CHECK-DAG: smemguard: race: {{.*}}'placed[
__global__ void byOptionalData(int *io, const int *places) {
  __shared__ int placed[64];
  placed[places ? places[t] : t] = t;
  __syncthreads();
  io[t] = placed[t];
}

struct Mask {
  int value;
  const int *stored;
};

// CHECK-DAG: smemguard: race: {{.*}}'masked[
__global__ void byDefault(int *io, Mask mask) {
  __shared__ int masked[64];
  masked[t & *(mask.stored ? mask.stored : &mask.value)] = t;
  __syncthreads();
  io[t] = masked[t];
}

// CHECK-DAG: smemguard: race: {{.*}}'sliced[
__global__ void bySlice(int *io) {
  __shared__ int sliced[64];
  sliced[t >> blockIdx.z] = t;
  __syncthreads();
  io[t] = sliced[t];
}

// CHECK-DAG: smemguard: race: {{.*}}'shuffled[
__global__ void byShuffle(int *io, int shift) {
  __shared__ int shuffled[64];
  shuffled[__shfl_sync(~0u, t >> shift, 0) + t % 32] = t;
  __syncthreads();
  io[t] = shuffled[t];
}

// Its threads store to one place, so what they go on to read matters.
// CHECK-DAG: smemguard: race: {{.*}}'table[
__global__ void byLookUp(int *io, const int *keys) {
  __shared__ int table[64];
  table[t < 60 ? t : 63] = t;
  __syncthreads();
  io[t] = table[keys[t / 2]];
}

// Its first write repeats, and its second is checked in every block.
// CHECK-DAG: smemguard: race: {{.*}}'scattered[
__global__ void byScatter(int *io, const int *keys) {
  __shared__ int scattered[64];
  scattered[t ^ 1] = 0;
  __syncthreads();
  scattered[keys[t]] = t;
  __syncthreads();
  io[t] = scattered[t];
}

// Its threads collide where nothing reads, and then a write that repeats covers that up.
__global__ void byOverwriting(int *io, const int *keys) {
  __shared__ int covered[64];
  ((volatile int *)covered)[keys[t]] = t;
  __syncthreads();
  covered[t ^ 1] = t;
  __syncthreads();
  io[t] = covered[t];
}

// Only the last launch has keys that make any thread write.
// CHECK-DAG: smemguard: race: {{.*}}'chosen[
__global__ void byChoice(int *io, const int *keys) {
  __shared__ int chosen[65];
  chosen[t] = t;
  __syncthreads();
  int next = chosen[(t + 1) % 64];
  if (keys[t] != t)
    chosen[t] = next;
  __syncthreads();
  io[t] = chosen[t] + next;
}

// Its threads might meet, but its keys never let them.
__global__ void byTurns(int *io, const int *keys) {
  __shared__ int turns[32];
  if (keys[t] % 2 && t % 2)
    turns[t / 2] = t;
  else if (keys[t] < 0)
    turns[t / 2] = -t;
  __syncthreads();
  io[t] = ((volatile int *)turns)[t / 2];
}

// Each thread has its own column, unless the block is wider than a row or has a second dimension.
#define BY_COLUMN(Name)                     \
  __global__ void Name##Kernel(int *io) {   \
    __shared__ int Name[3][64];             \
    int row = io[64] ? t < 64 : 0;          \
    if (io[64] || t + threadIdx.y < 1)      \
      Name[row][t] = t + 100 * threadIdx.y; \
    __syncthreads();                        \
    if (io[64])                             \
      io[t % 64] = Name[row][t];            \
  }
// CHECK-DAG: smemguard: race: {{.*}}'wide[
BY_COLUMN(wide)
// CHECK-DAG: smemguard: race: {{.*}}'deep[
BY_COLUMN(deep)

__device__ int Output[65], Keys[64];

int main(int argc, char **) {
  int *io, *keys, host[64];
  cudaGetSymbolAddress((void **)&io, Output);
  cudaGetSymbolAddress((void **)&keys, Keys);
  for (int round = 0; round != 20; ++round) {
    bool bug = argc > 1 && round == 19;
    for (int i = 0; i != 64; ++i)
      host[i] = bug ? 63 : i;
    cudaMemcpy(keys, host, sizeof host, cudaMemcpyHostToDevice);
    byOptionalData<<<400, 64>>>(io, round < 10 ? nullptr : keys);
    byDefault<<<400, 64>>>(io, {bug ? 31 : 63});
    bySlice<<<dim3(400, 1, 1 + bug), 64>>>(io);
    byShuffle<<<400, 64>>>(io, bug);
    byLookUp<<<400, 64>>>(io, keys);
    byScatter<<<400, 64>>>(io, keys);
    byChoice<<<400, 64>>>(io, keys);
    byTurns<<<400, 64>>>(io, keys);
    byOverwriting<<<400, 64>>>(io, keys);
    cudaMemset(io + 64, bug, 1);
    wideKernel<<<400, 128>>>(io);
    deepKernel<<<400, dim3(64, 2)>>>(io);
  }
  return cudaDeviceSynchronize();
}
