// An array is named if every use of it writes.
// RUN: %verify -mllvm -smemguard-disable=race %s

__device__ void fill(int *p) { p[threadIdx.x] = 1; }
__device__ int first(const int *p) { return *p; }
__device__ void elsewhere(int *);

__global__ void kernel(int *out) {
  __shared__ int unread[64]; // expected-warning {{shared array 'unread', 256 bytes (64 elements of 'int'), is written but never read}}
  __shared__ int read[64], copied[64], passedOn[64], byAssembly[64];
  __shared__ volatile int kept[64];
  [[maybe_unused]] __shared__ int marked[64];
  fill(unread), fill(read), fill(copied), fill(passedOn), fill(byAssembly), fill(marked);
  kept[0] = 1;
  *out = first(read);
  __builtin_memcpy(out, copied, 256);
  elsewhere(passedOn);
  asm("ld.shared.u32 %0, [%1];" : "=r"(*out) : "l"(__cvta_generic_to_shared(byAssembly)));
}

template <bool Store>
__global__ void optional(int *out) {
  __shared__ int sometimes[64];
  fill(sometimes);
  if (Store)
    *out = sometimes[0];
}
template __global__ void optional<false>(int *);
