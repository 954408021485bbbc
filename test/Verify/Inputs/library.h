// A mistake that only a library's authors can mend.
__device__ inline void inLibrary() {
  __shared__ int theirs[64];
  theirs[threadIdx.x] = 0;
}
