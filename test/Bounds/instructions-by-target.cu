// A multimem bulk copy is checked against its source. On sm_75 every lane of an ldmatrix must hold a valid address.
// RUN: %verdicts -O2 -emit-llvm -mllvm -smemguard-limit-registers=none %s
// RUN: %checked -O2 -emit-llvm %s -o - | grep laneid
// RUN: %checked -O2 -emit-llvm --no-cuda-gpu-arch=all --cuda-gpu-arch=sm_75 %s -o - | not grep laneid

__shared__ __align__(16) char tile[256];

__global__ void spread(void *to, unsigned bytes) {
  unsigned from = __cvta_generic_to_shared(tile);
  // expected-remark@+1 {{multimem.cp.async.bulk of 'tile' is checked}}
  asm volatile("multimem.cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(to), "r"(from), "r"(bytes) : "memory");
  // expected-remark@+1 {{multimem.cp.reduce.async.bulk of 'tile' is proved safe}}
  asm volatile("multimem.cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [%0], [%1], 256;" ::"l"(to), "r"(from) : "memory");
}

__global__ void rows(unsigned *out) {
  // expected-remark@+1 {{ldmatrix of 'tile' is checked in place}}
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(*out) : "r"((unsigned)__cvta_generic_to_shared(tile + 16 * out[threadIdx.x])));
}
