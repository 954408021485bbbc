// A loop's test proves its counter, and a loop that takes one step more is not proved.
// RUN: %verdicts -O2 -fno-unroll-loops %s

__shared__ int a[100];

__global__ void up() {
  for (int i = 0; i < 100; i++)
    a[i] = i; // expected-remark {{is proved safe}}
}
__global__ void upTooFar() {
  for (int i = 0; i <= 100; i++)
    a[i] = i; // expected-remark {{is checked in place}}
}
__global__ void down() {
  for (int i = 99; i >= 0; i--)
    a[i] = i; // expected-remark {{is proved safe}}
}
__global__ void downTooFar() {
  for (int i = 99; i >= 0; i--)
    a[i - 1] = i; // expected-remark {{is checked in place}}
}
__global__ void strided() {
  for (int i = threadIdx.x; i < 100; i += blockDim.x)
    a[i] = i; // expected-remark {{is proved safe}}
}
__global__ void stridedTooFar() {
  for (int i = threadIdx.x; i <= 100; i += blockDim.x)
    a[i] = i; // expected-remark {{is checked}}
}
__global__ void halving() {
  for (int i = 99; i > 0; i /= 2)
    a[i] = i; // expected-remark {{is proved safe}}
}
__global__ void triangle() {
  for (int i = 0; i < 10; i++)
    for (int j = 0; j <= i; j++)
      a[i * 10 + j] = j; // expected-remark {{is proved safe}}
}
__global__ void triangleTooFar() {
  for (int i = 0; i < 10; i++)
    for (int j = 0; j <= i + 1; j++)
      a[i * 10 + j] = j; // expected-remark {{is checked once, at entry to its loop}}
}
__global__ void fromOuterCounter(int n) {
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++)
      for (int k = i; k < j; k++)
        a[k * n + j] += i; // expected-remark-re 2 {{{{is checked once, at entry$}}}}
}
__global__ void fromPastTheLimit(int n) {
  for (int i = 0; i <= n; i++) {
    int j = i;
    do
      a[j] = i; // expected-remark-re {{{{is checked (in place|once, at entry to its loop)}}}}
    while (++j != n);
  }
}
__global__ void counted(int n) {
  for (int i = 0; i < n; i++)
    a[i] = i; // expected-remark {{is checked once, at entry}}
}
__global__ void untilZero(int *in) {
  for (int i = 0; in[i]; i++)
    a[i] = i; // expected-remark {{is checked in place}}
}

__global__ void read(int *i) { *i = a[*i & 63]; } // expected-remark {{is proved safe}}
