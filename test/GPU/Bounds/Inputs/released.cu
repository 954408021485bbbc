// released.o is this file as release 0.1 (commit 027f2d3) compiled it, in this folder:
//   clang++ -O2 --cuda-gpu-arch=sm_75 --cuda-include-ptx=all -fpass-plugin=SmemGuard.so -mllvm -smemguard-bounds -c released.cu
// Its reports name these lines, so they must not move.

__global__ void earlier(int *out, int step) {
  __shared__ int kept[32];
  int t = threadIdx.x;
  kept[t] = t;
  __syncthreads();
  out[t] = kept[31 - t + step];
}

void launchEarlier(int *out, int step) { earlier<<<1, 32>>>(out, step); }
