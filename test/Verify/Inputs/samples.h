// What the sample programs use beyond test/Inputs/cuda.h.
#pragma clang system_header

#define __noinline__ __attribute__((noinline))
enum cudaMemcpyKind { cudaMemcpyHostToDevice,
                      cudaMemcpyDeviceToHost };
cudaError_t cudaMalloc(void *, size_t);
cudaError_t cudaMemcpy(void *, const void *, size_t, cudaMemcpyKind);
cudaError_t cudaGetLastError();
const char *cudaGetErrorString(cudaError_t);
template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel *, cudaFuncAttribute, int);

__device__ int __shfl_up_sync(unsigned, int, unsigned);
__device__ size_t __cvta_generic_to_global(const void *);
__device__ inline int atomicMin(int *p, int v) {
  return __nvvm_atom_min_gen_i(p, v);
}
