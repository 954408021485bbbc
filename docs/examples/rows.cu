// The launch counts elements, where CUDA wants bytes.
#include <stdio.h>

__global__ void reverse(float *data, int cols) {
  extern __shared__ float row[];
  for (int i = threadIdx.x; i < cols; i += blockDim.x)
    row[i] = data[i];
  __syncthreads();
  for (int i = threadIdx.x; i < cols; i += blockDim.x)
    data[i] = row[cols - 1 - i];
}

int main(int argc, char **argv) {
  int cols = argc > 1 ? atoi(argv[1]) : 4096;
  float *data;
  cudaMalloc(&data, cols * sizeof(float));
  reverse<<<1, 256, cols>>>(data, cols);
  puts(cudaGetErrorString(cudaDeviceSynchronize()));
}
