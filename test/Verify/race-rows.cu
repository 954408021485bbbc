// A block is taken to have rows only if the kernel really goes by threadIdx.y.
// RUN: %verify -mllvm -smemguard-thorough %s

__device__ int rank(int rows) { return (rows == 1 ? 0 : threadIdx.y * blockDim.x) + threadIdx.x; }

// With rows, threads would share an element.
__global__ void oneRow(int *data) {
  __shared__ int own[1024];
  if (blockDim.x >= 32 && blockDim.y == 1)
    return;
  own[rank(1)] += data[0];
  __syncthreads();
}

__global__ void rows(int *data) {
  __shared__ int tile[32][32];
  tile[threadIdx.y][threadIdx.x] = data[0];       // expected-note {{writes it here}}
  data[rank(0)] = tile[threadIdx.x][threadIdx.y]; // expected-warning {{race on 'tile'}} expected-note 2 {{}}
}
