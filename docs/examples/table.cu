// The launch asks for more than 48 KB without opting in.
#include <stdio.h>

__device__ int first;

__global__ void fill(int entries) {
  extern __shared__ int table[];
  for (int i = threadIdx.x; i < entries; i += blockDim.x)
    table[i] = i;
  __syncthreads();
  first = table[0];
}

int main(int argc, char **argv) {
  int entries = argc > 1 ? atoi(argv[1]) : 16384;
  fill<<<1, 256, entries * sizeof(int)>>>(entries);
  puts(cudaGetErrorString(cudaGetLastError()));
}
