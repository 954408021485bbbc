// A mechanical fix comes as a fix-it.
// RUN: %clang %bare %device -S -emit-llvm -fdiagnostics-parseable-fixits %s -o %t 2>&1 | grep ^fix-it | FileCheck %s --implicit-check-not=fix-it

__global__ void pointer() {
  // CHECK: fix-it:{{.*}}:{[[@LINE+1]]:25-[[@LINE+1]]:31}:"stage[]"
  extern __shared__ int *stage;
  stage[0] = 1;
}

__global__ void local(int *out) {
  // CHECK: fix-it:{{.*}}:{[[@LINE+1]]:3-[[@LINE+1]]:3}:"__shared__ "
  int cells[64];
  cells[threadIdx.x] = 1;
  __syncthreads();
  *out = cells[63];
}

__global__ void dynamic() {
  extern __shared__ float cells[];
  cells[threadIdx.x] = 0;
}

void host() {
  // CHECK: fix-it:{{.*}}:{[[@LINE+1]]:18-[[@LINE+1]]:18}:", 256"
  dynamic<<<1, 64>>>();
  // CHECK: fix-it:{{.*}}:{[[@LINE+1]]:20-[[@LINE+1]]:26}:"(64 + 2) * sizeof(float)"
  dynamic<<<1, 64, 64 + 2>>>();
  dynamic<<<1, 64, 64 * sizeof(short)>>>();
}
