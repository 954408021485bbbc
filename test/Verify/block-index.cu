// An index that grows with blockIdx is named, unless something bounds it.
// RUN: %verify -mllvm -smemguard-disable=uninit %s

#define KERNEL(name, ...)                                                \
  __global__ void name(int *out, int n) {                                \
    __shared__ int s[256];                                               \
    int t = threadIdx.x, first = blockIdx.x * blockDim.x, g = first + t; \
    __VA_ARGS__;                                                         \
  }

KERNEL(plain, *out = s[g])                   // expected-warning {{index into 's' grows with blockIdx, but each block has its own 1024 bytes (256 elements of 'int')}}
KERNEL(byRow, *out = s[blockIdx.y * 16 + t]) // expected-warning {{grows with blockIdx}}
KERNEL(divided, *out = s[g / 32])            // expected-warning {{grows with blockIdx}}
KERNEL(remainder, *out = s[g % 256])
KERNEL(masked, *out = s[g & 255])
KERNEL(guarded, if (g < 256) *out = s[g])
KERNEL(guardedByArgument, if (g >= n) return; *out = s[g])
KERNEL(clamped, *out = s[g < 255 ? g : 255])
KERNEL(cancelled, *out = s[g - first])

KERNEL(oneBlock, *out = s[g])
KERNEL(twoBlocks, *out = s[g]) // expected-warning {{thread (0,0,0) of block (1,0,0) touches bytes 1024..1027 (element 256)}}
KERNEL(anyBlocks, *out = s[g]) // expected-warning {{grows with blockIdx}}

void host(int *out, int n) {
  oneBlock<<<1, 256>>>(out, n);
  twoBlocks<<<2, 256>>>(out, n); // expected-note {{in this launch}}
  anyBlocks<<<n, 256>>>(out, n); // expected-note {{grid of (?,1,1)}}
}

// The host may keep the grid small, or the block at the one width that cancels its index.
KERNEL(tested, *out = s[g])
KERNEL(clampedGrid, *out = s[g])
KERNEL(table, *out = s[blockIdx.y])
KERNEL(rebased, int *from = s - blockIdx.x * 256; *out = from[g])

void bounded(int *out, int n) {
  clampedGrid<<<(n > 4 ? 4 : n), 64>>>(out, n);
  if (n > 256)
    return;
  int blocks = (n + 63) / 64;
  tested<<<blocks, 64>>>(out, n);
}
