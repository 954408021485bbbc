// An extern shared pointer is named if nothing sets it.
// RUN: %verify %s

__global__ void meantAsArray(int *out) {
  extern __shared__ int *stage; // expected-warning {{'stage' is one pointer, kept in shared memory and never set}}
  stage[threadIdx.x] = 1;
}

__global__ void meantAsPointer(int *out) {
  extern __shared__ int *row;
  extern __shared__ int *rows[];
  row = out;
  __syncthreads();
  row[threadIdx.x] = *rows[0];
}
