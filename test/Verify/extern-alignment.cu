// Alignments are named where they disagree for one name, or could part two names.
// RUN: %verify %s

template <class T>
__global__ void byType(T *out) {
  extern __shared__ __align__(alignof(T)) char raw[]; // expected-warning {{'raw' is declared with alignments of 4 and 8 bytes}}
  extern __shared__ __align__(16) char same[];
  *out = *(T *)raw + *(T *)same;
}
template __global__ void byType(double *);
template __global__ void byType(float *);

__global__ void apart(int *out) {
  extern __shared__ int plain[];
  extern __shared__ __align__(128) int wide[]; // expected-warning {{'apart' uses 'wide', aligned to 128 bytes, and 'plain', aligned to 4}}
  *out = plain[0] + wide[0];
}

__global__ void together(int *out) {
  extern __shared__ int plain[];
  extern __shared__ float4 vectors[];
  *out = plain[0] + vectors[1].x;
}
