// Threads of one block that wait at different __syncthreads() are named.
// RUN: %verify %s

__global__ void eachArm(int *out) {
  if (threadIdx.x < 32) {
    *out = 1;
    __syncthreads(); // expected-warning {{thread (0,0,0) waits at this __syncthreads() while thread (32,0,0) waits at another}}
  } else {
    __syncthreads(); // expected-note {{thread (32,0,0) waits here}}
  }
}

__device__ void meet() { __syncthreads(); }
__global__ void unevenTrips(int *out) {
  for (int i = threadIdx.x; i < 100; i += blockDim.x)
    meet(); // expected-warning {{waits at this __syncthreads()}}
  meet();
}

__global__ void agreed(int *out, int n) {
  if (blockIdx.x == 0 || *out)
    __syncthreads();
  // A thread that has ended keeps no other waiting.
  if (threadIdx.x >= 48)
    return;
  __syncthreads();
}

__global__ void evenTrips(int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    __syncthreads();
  __syncthreads();
}

__global__ void numbered() {
  if (threadIdx.x < 32)
    __nvvm_barrier_sync(0);
  else
    __nvvm_barrier_sync(0);
}

void launch(int *p, int n) {
  eachArm<<<1, 64>>>(p);
  unevenTrips<<<1, 64>>>(p);
  agreed<<<2, 64>>>(p, n);
  evenTrips<<<1, 64>>>(n);
  numbered<<<1, 64>>>();
}
