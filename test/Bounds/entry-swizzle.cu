// An entry test does not ask for bytes that no aligned offset reaches.
// RUN: %checked -O2 -Rpass-analysis=smemguard %s -o /dev/null 2>&1 | FileCheck %s
// CHECK: the entry test is dynamic bytes >= 256 * blockDim.y [

struct alignas(16) Chunk {
  int Words[4];
};

__global__ void swizzled(const Chunk *in, int n) {
  extern __shared__ Chunk rows[];
  unsigned lane = threadIdx.x % 32;
  for (int i = 0; i < n; ++i, __syncthreads()) {
    unsigned bytes = ((lane * 16) & 240) ^ ((lane / 8 * 32) + (i & 1) * 16);
    reinterpret_cast<Chunk *>(reinterpret_cast<char *>(rows + threadIdx.y * 16) + bytes)[0] = in[i];
  }
}
