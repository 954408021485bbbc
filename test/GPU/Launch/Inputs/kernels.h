// Kernels that pass only if their launch was given the right number of bytes.
#pragma once
#include "require.h"

/// More than a block gets without the opt-in.
constexpr unsigned TableBytes = 60000, Threads = 64, RestBytes = 4 * Threads;

/// What a kernel sees of its dynamic bytes: those of its unsized extern.
static __device__ __forceinline__ unsigned dynamicBytes() {
  unsigned Bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(Bytes));
  return Bytes;
}

/// Stores the bytes of both arrays in *Out if they hold their values.
/// Each Tag is a kernel that no launch has opted in yet.
template <int Tag>
__global__ void both(unsigned *Out) {
  extern __shared__ unsigned Table[TableBytes / 4];
  extern __shared__ unsigned Rest[];
  unsigned T = threadIdx.x, Last = TableBytes / 4 - 1;
  Table[Last - T] = T;
  Rest[T] = 2 * T;
  __syncthreads();
  if (T == 0 && Table[Last - 5] == 5 && Rest[Threads - 1] == 2 * Threads - 2)
    *Out = TableBytes + dynamicBytes();
}

/// Stores TableBytes for each time that the block was charged for the table.
template <int Tag>
__global__ void sizedOnly(unsigned *Out) {
  extern __shared__ unsigned Table[TableBytes / 4];
  Table[TableBytes / 4 - 1 - threadIdx.x] = threadIdx.x;
  __syncthreads();
  unsigned Total;
  asm("mov.u32 %0, %%total_smem_size;" : "=r"(Total));
  if (threadIdx.x == 0 && Table[TableBytes / 4 - 6] == 5)
    *Out = Total / TableBytes * TableBytes;
}

struct Result {
  unsigned *Out;
  void *Arguments[1] = {&Out};

  Result() {
    CUDA(cudaMallocHost(&Out, sizeof *Out));
    *Out = 0;
  }
  /// What the kernel stored, once \p Stream has run.
  unsigned take(cudaStream_t Stream = nullptr) {
    CUDA(cudaGetLastError());
    // Clang's stubs use the legacy stream even when the API's default is per-thread.
    CUDA(Stream ? cudaStreamSynchronize(Stream) : cudaDeviceSynchronize());
    unsigned Bytes = *Out;
    *Out = 0;
    return Bytes;
  }
};
