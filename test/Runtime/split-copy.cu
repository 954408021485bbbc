// A vector that is loaded in pieces is reported with its own size, at any level.
// RUN: %asan -o %t
// RUN: for level in 0 2; do %checked_ir -O$level %s | %tables > %t.tables; \
// RUN:   not %t tables=%t.tables kernel=k var=row line=14 offset=112 limit=120 launch 2>&1 | FileCheck %s || exit 1; done
// CHECK: out-of-bounds: 16-byte read across the end of 'row'

extern "C" __global__ void k(float *out) {
  __shared__ alignas(16) float row[30];
  int t = threadIdx.x;
  if (t < 30)
    row[t] = t;
  __syncthreads();

  float4 v = reinterpret_cast<const float4 *>(row)[t];
  out[t] = v.x + v.y + v.z + v.w;
}
