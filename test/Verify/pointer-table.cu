// A local table of shared addresses is an error only if it reaches the backend.
// RUN: %verify -O2 %s
// RUN: not %clang %bare %device -O0 -S %s -o %t 2>&1 | FileCheck %s --implicit-check-not=backtrace
// expected-no-diagnostics

__global__ void kernel(float *out) {
  // CHECK: pointer-table.cu:[[@LINE+2]]:20: error: 'buffers' is initialised with the address of shared variable
  // CHECK: note: {{.*}}assign the elements of 'buffers' one by one
  __shared__ float a[100];
  float *buffers[2] = {a, a + 50};
  buffers[0][2] = *out;
  __syncthreads();
  *out = buffers[1][3];
}
