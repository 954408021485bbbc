// Threads past the end of the input leave their elements unwritten.
__device__ float input[64], total;

__global__ void sum(int n) {
  __shared__ float terms[64];
  int t = threadIdx.x;
  if (t < n)
    terms[t] = input[t];
  __syncthreads();
  atomicAdd(&total, terms[t]);
}

int main(int argc, char **argv) {
  sum<<<1, 64>>>(argc > 1 ? atoi(argv[1]) : 63);
  cudaDeviceSynchronize();
}
