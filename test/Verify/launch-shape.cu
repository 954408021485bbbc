// A block shape that takes a static array, a row or a member out of range is named.
// RUN: %verify -mllvm -smemguard-disable=race,uninit %s

template <int>
__global__ void transpose(float *out) {
  __shared__ float tile[16][16];
  // expected-warning@+2 {{past the end of 'tile'}}
  // expected-warning@+1 {{4-byte write at index 31 of a row or member of 'tile' that has 16 elements}}
  tile[threadIdx.y][threadIdx.x] = 1;
  *out = tile[0][0];
}

__global__ void guarded(int *out, int n) {
  __shared__ int s[700];
  if (threadIdx.x < n)
    *out = s[threadIdx.x]; // expected-warning {{(element 700) of 2800 bytes (700 elements of 'int'), in thread (700,0,0)}}
}

void host(float *f, int *i, int n) {
  transpose<0><<<1, dim3(16, 16)>>>(f);
  transpose<1><<<1, dim3(16, 32)>>>(f); // expected-note {{blocks of (16,32,1) threads}}
  transpose<2><<<1, dim3(32, 4)>>>(f);  // expected-note {{blocks of (32,4,1) threads}}
  guarded<<<1, 1024>>>(i, 700);
  guarded<<<1, 1024>>>(i, n);
  guarded<<<1, 1024>>>(i, 701); // expected-note {{in this launch}}
}
