// A checked recursion goes at least three quarters as deep as an unchecked one.
// REQUIRES: cuda
// RUN: for flags in -O0 -O1 -O3; do %resources | grep -E "^(8|9|1[0-9]) compared" || exit 1; done

__shared__ int parent[256];

__device__ int find(int x) { return parent[x] == x ? x : parent[x] = find(parent[x]); }

__device__ int total(const int *left, const int *right, const int *value, int n) {
  if (n < 0)
    return 0;
  int a = total(left, right, value, left[n]), b = total(left, right, value, right[n]);
  return (a > b ? a : b) + value[n];
}

__device__ void sort(int *from, int *to, int n) {
  if (n < 2)
    return;
  int half = n / 2, i = 0, j = half;
  sort(to, from, half);
  sort(to + half, from + half, n - half);
  for (int k = 0; k < n; k++)
    to[k] = j >= n || (i < half && from[i] <= from[j]) ? from[i++] : from[j++];
}

__device__ const int *deepest(const int *links, int n) {
  const int *below = links[n] < 0 ? links + n : deepest(links, links[n]);
  return *below > links[n + 1] ? below : links + n;
}

struct Span {
  int *data, count;
};
__device__ int sum(Span s) { return s.count == 1 ? *s.data : sum({s.data, s.count / 2}) * 3 + sum({s.data + s.count / 2, s.count - s.count / 2}) * *s.data; }

__device__ int odd(const int *a, const int *b, int n);
__device__ __attribute__((noinline)) int even(const int *a, const int *b, int n) { return n ? odd(b, a, a[n]) * b[n] : 0; }
__device__ __attribute__((noinline)) int odd(const int *a, const int *b, int n) { return n ? even(a + 1, b, b[n]) ^ a[n] : 1; }

__global__ void kernel(int *out, int n) {
  __shared__ int a[256], b[256];
  a[threadIdx.x] = b[threadIdx.x] = parent[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  sort(a, b, n);
  *out = find(n) + total(a, b, parent, n) + total(b, a, a, n) + *deepest(a, n) + sum({a, n}) + even(a, b, n);
}
