// The weights are doubles, but their room was counted in floats.
#include <stdio.h>

__global__ void weigh(int n) {
  extern __shared__ float buffer[];
  double *weights = (double *)buffer;
  float *values = buffer + n;
  int t = threadIdx.x;
  weights[t] = 1.0 / (t + 1);
  values[t] = t;
  __syncthreads();
  if (t == 0)
    printf("%g\n", weights[n - 1] * values[n - 1]);
}

int main() {
  weigh<<<1, 64, 64 * (sizeof(double) + sizeof(float))>>>(64);
  cudaDeviceSynchronize();
}
