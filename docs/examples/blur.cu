// The last thread reads one element past the tile.
__device__ float blurred[64];

__global__ void blur() {
  extern __shared__ float tile[64];
  int t = threadIdx.x;
  tile[t] = t;
  __syncthreads();
  blurred[t] = (tile[t] + tile[t + 1]) / 2;
}

int main() {
  blur<<<1, 64>>>();
  cudaDeviceSynchronize();
}
