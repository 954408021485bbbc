// Clang accepts this declaration only with the plugin.
__global__ void gather(int *Data) {
  extern __shared__ int Stage[64];
  Stage[threadIdx.x] = Data[threadIdx.x];
  __syncthreads();
  Data[threadIdx.x] = Stage[Data[threadIdx.x]];
}

void launch(int *Data) { gather<<<1, 64>>>(Data); }
