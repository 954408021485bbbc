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

__global__ void read(int *i) { *i = a[*i & 63]; } // expected-remark {{is proved safe}}
