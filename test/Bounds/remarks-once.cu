// An access has one remark, at the user's line, however it is unrolled, split or wrapped by a library.
// RUN: for level in 0 2; do %verdicts -O$level %s || exit 1; done

__global__ void kernel(float *out, const int *at) {
  __shared__ int bins[64];
  __shared__ float4 quads[8];
#pragma unroll
  for (int i = 0; i < 4; ++i)
    atomicAdd(&bins[i ? at[i] : 0], 1); // expected-remark {{atomic of 'bins' is checked in place}}
  float4 quad = quads[*at];             // expected-remark {{of 'quads' is checked in place}}
  *out = quad.x + quad.y + quad.z + quad.w;
}
