// An offset that goes round with a stage counter is proved, unless it slips or the ring is too long.
// RUN: %verdicts -O2 -fno-unroll-loops %s

__shared__ int stages[7 * 32];

#define RING(Stages, Back)                        \
  for (int stage = 0, at = threadIdx.x % 32; --n; \
       at += ++stage == (Stages) ? stage = 0, -(Back) : 32)

__global__ void fits(int n) {
  RING(7, 6 * 32)
  stages[at] = n; // expected-remark {{is proved safe}}
}
__global__ void tooLong(int n) {
  RING(8, 7 * 32)
  stages[at] = n; // expected-remark {{is checked in place}}
}
__global__ void slips(int n) {
  RING(7, 5 * 32)
  stages[at] = n; // expected-remark {{is checked in place}}
}
__global__ void read(int *out) {
  *out = stages[0]; // expected-remark {{is proved safe}}
}
