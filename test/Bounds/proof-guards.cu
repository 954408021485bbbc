// A branch proves the accesses that it guards, if it bounds both ends exactly.
// RUN: %verdicts -O2 %s

__shared__ int a[64];

__global__ void below(unsigned *i) {
  if (*i < 64)
    a[*i] = 1; // expected-remark {{is proved safe}}
}
__global__ void upTo(unsigned *i) {
  if (*i <= 64)
    a[*i] = 1; // expected-remark {{is checked in place}}
}
__global__ void bothEnds(int *i) {
  if (*i >= 1 && *i <= 64)
    a[*i - 1] = 1; // expected-remark {{is proved safe}}
}
__global__ void oneEnd(int *i) {
  if (*i < 64)
    a[*i] = 1; // expected-remark {{is checked in place}}
}
__global__ void earlyReturn(unsigned *i) {
  if (i[0] >= 8 || i[1] >= 8)
    return;
  a[i[0] * 8 + i[1]] = 1; // expected-remark {{is proved safe}}
}
__global__ void either(unsigned *i) {
  if (i[0] >= 8 && i[1] >= 8)
    return;
  a[i[0] * 8 + i[1]] = 1; // expected-remark {{is checked in place}}
}
__global__ void afterJoin(volatile unsigned *i) {
  unsigned at = *i;
  if (at < 64)
    *i = 0;
  a[at] = 1; // expected-remark {{is checked in place}}
}
__global__ void mergedByTheOptimiser(unsigned *i) {
  unsigned x = i[0], y = i[1];
  if (x < 8 && y < 8)
    a[x * 8 + y] = 1; // expected-remark {{is proved safe}}
}
__global__ void mergedSigns(int *i) {
  int x = i[0] % 8, y = i[1] % 8;
  if (x >= 0 && y >= 0)
    a[x * 8 + y] = 1; // expected-remark {{is proved safe}}
}
__global__ void oneSign(int *i) {
  int x = i[0] % 8, y = i[1] % 8;
  if (x >= 0 || y >= 0)
    a[x * 8 + y] = 1; // expected-remark {{is checked in place}}
}
__global__ void widenedOnEachPath(int *out) {
  __shared__ volatile int b[8][16], c[16][16];
  int x = threadIdx.x, y = threadIdx.y;
  if (y * 16 + x < 128)
    b[y][x] = 0; // expected-remark {{is proved safe}}
  c[y][x] = 0;   // expected-remark {{is checked once, at entry}}
  for (int i = 0; i < *out; ++i)
    if (x < 8 && y < 8)
      a[y * 8 + x] = i; // expected-remark {{is proved safe}}
}
__global__ void secondWarp(int *out) {
  if (threadIdx.x / 32 == 1)
    a[threadIdx.x] = 1; // expected-remark {{is proved safe}}
  __syncthreads();
  if (threadIdx.x / 32 == 1)
    a[threadIdx.x + 1] = 2; // expected-remark {{is checked once, at entry}}
}
__global__ void acrossBarrier(volatile unsigned *i, unsigned n) {
  unsigned x = *i;
  for (unsigned round = 0; round < n; ++round) {
    bool skip = n < 9;
    if (x >= 64)
      *i = 0, skip = true;
    __syncthreads();
    if (!skip)
      a[x] = round; // expected-remark {{is proved safe}}
  }
}
__global__ void sumAsOr(unsigned *i) {
  unsigned x = *i;
  if (x < 4)
    for (int row = 0; row < (i[1] & 15); ++row)
      a[(row * 4 | x) + 4] = 1; // expected-remark {{is proved safe}}
  if (x < 5)
    for (int row = 0; row < (i[2] & 15); ++row)
      a[(row * 4 | x) + 4] = 2; // expected-remark {{is checked in place}}
}
__global__ void window(signed char *by) {
  int first = blockIdx.x * 64, i = first + threadIdx.x + *by;
  if (i >= first && i < first + 64)
    a[threadIdx.x + *by] = 1; // expected-remark {{is proved safe}}
}
__global__ void wideWindow(signed char *by) {
  int first = blockIdx.x * 64, i = first + threadIdx.x + *by;
  if (i >= first && i < first + 65)
    a[threadIdx.x + *by] = 1; // expected-remark {{is checked in place}}
}
__global__ void manyGuards(int *i) {
  int x = i[0], y = i[1], z = i[2];
  if ((x > 0) & (x < 5) & (y > i[3]) & (y < i[4]) & (z > i[5]) & (z < i[6]) & (y != z))
    a[x * 15] = 1; // expected-remark {{is proved safe}}
}
__global__ void clampedBeforeGuard(int last, volatile int *out) {
  int x = threadIdx.x, above = x + 1 < last ? x + 1 : last;
  *out = above;
  if (x <= last && x < 63)
    a[above] = 1; // expected-remark {{is proved safe}}
}
__global__ void clampedUnguarded(int last, volatile int *out) {
  int x = threadIdx.x, above = x + 1 < last ? x + 1 : last;
  *out = above;
  if (x < 63)
    a[above] = 1; // expected-remark {{is checked}}
}

__global__ void read(int *i) { *i = a[*i & 63]; } // expected-remark {{is proved safe}}
