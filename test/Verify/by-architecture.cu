// An array whose size depends on __CUDA_ARCH__ is not held against a launch that the host may choose for another card.
// RUN: %verify --no-cuda-gpu-arch=all --cuda-gpu-arch=sm_75 %s

#if __CUDA_ARCH__ >= 800
#define TILE 256
#else
#define TILE 128
#endif
constexpr int Tile = TILE;
#ifdef __CUDA_ARCH__
constexpr int Threads = 512;
#else
constexpr int Threads = 128;
#endif
struct Sizes {
  static constexpr int Rows = __CUDA_ARCH__ >= 800 ? 256 : 128;
};

#define KERNEL(name, size)             \
  __global__ void name(int *out) {     \
    __shared__ int s[size];            \
    s[threadIdx.x] = out[threadIdx.x]; \
    __syncthreads();                   \
    *out = s[0];                       \
  }
KERNEL(byMacro, TILE)
KERNEL(byConstant, Tile)
KERNEL(byMember, Sizes::Rows)
KERNEL(hostsThreads, 128)
KERNEL(onEveryCard, TILE) // expected-warning {{past the end of 's'}}
KERNEL(fixed, 128)        // expected-warning {{past the end of 's'}}

static void forLaterCards(int *out) { byMember<<<1, 256>>>(out); }

void host(int *out, int major) {
  onEveryCard<<<1, 256>>>(out);
  hostsThreads<<<1, Threads>>>(out);
  if (major < 8)
    return;
  byMacro<<<1, 256>>>(out);
  byConstant<<<1, 256>>>(out);
  forLaterCards(out);
  fixed<<<1, 256>>>(out);
}
