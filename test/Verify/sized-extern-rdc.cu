// Under -fgpu-rdc a sized extern is kept, with a warning unless the user has chosen.
// RUN: %verify -fgpu-rdc %s
// RUN: %clang %bare %device -fgpu-rdc -mllvm -smemguard-sized-extern=keep -S %s -o %t 2>&1 | count 0
// RUN: %clang %bare %device -fgpu-rdc -mllvm -smemguard-sized-extern=dynamic -S %s -o %t 2>&1 | count 0

// expected-note@+1 {{-smemguard-sized-extern=dynamic}}
extern __shared__ int theirs[100]; // expected-warning {{sized extern 'theirs', 400 bytes (100 elements of 'int'), is kept}}
extern __shared__ int unsized[], ours[4];
__shared__ int ours[4];

__global__ void kernel(int *out) { *out = theirs[0] + unsized[0] + ours[0]; }
