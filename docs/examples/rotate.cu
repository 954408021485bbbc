// Each thread reads its neighbour's element without waiting for it.
__device__ int ring[128];

__global__ void rotate() {
  __shared__ int stage[128];
  int t = threadIdx.x;
  stage[t] = ring[t];
  ring[t] = stage[(t + 32) % 128];
}

int main() {
  rotate<<<1, 128>>>();
  cudaDeviceSynchronize();
}
