// A fill stays inside its member while the next holds data that is yet to be read, at any optimisation level.
// RUN: for level in 0 2; do %verdicts -O$level -mllvm -smemguard-parts %s || exit 1; done

struct Pairs {
  int keys[64], values[64];
};

__global__ void waiting(int *io) {
  __shared__ int pool[256];
  Pairs &pairs = *(Pairs *)pool;
  pairs.values[threadIdx.x & 63] = io[threadIdx.x]; // expected-remark {{proved safe}}
  __syncthreads();
  pairs.keys[threadIdx.x & 127] = 0; // expected-remark {{is checked}}
  __syncthreads();
  io[threadIdx.x] = pairs.values[~threadIdx.x & 63]; // expected-remark {{proved safe}}
}

__global__ void cleared(int *io) {
  __shared__ int pool[256];
  Pairs &pairs = *(Pairs *)pool;
  pairs.keys[threadIdx.x & 127] = 0; // expected-remark {{proved safe}}
  __syncthreads();
  io[threadIdx.x] = pairs.values[~threadIdx.x & 63]; // expected-remark {{proved safe}}
}
