// Under -fgpu-rdc a fault in one checked unit names the kernel of another.
// REQUIRES: device-link
// BUILD: %clang %toolkit -O2 %bounds -fgpu-rdc -DHELPER -c %s -o %t.helper.o
// BUILD: %clang %toolkit -O2 %bounds -fgpu-rdc -c %s -o %t.main.o
// BUILD: %stock %toolkit -fgpu-rdc --offload-link %t.helper.o %t.main.o -o %t %cudart
// RUN: not %t 32 0 2>&1 | FileCheck %s --check-prefix=HELPER
// RUN: not %t 0 16 2>&1 | FileCheck %s --check-prefix=KERNEL
// RUN: %t 31 15 2>&1 | count 0

__device__ int swap(int At);

#ifdef HELPER
__device__ int swap(int At) {
  __shared__ volatile int Theirs[32];
  // HELPER:      past the end of 'Theirs'
  // HELPER-NEXT: rdc.cu:[[#@LINE+2]]:
  // HELPER-NEXT: called from kernel both(int, int)
  Theirs[At] = 1;
  return Theirs[0];
}
#else
#include <cstdlib>

__global__ void both(int There, int Here) {
  __shared__ volatile int Ours[16];
  // KERNEL:      past the end of 'Ours'
  // KERNEL-NEXT: rdc.cu:[[#@LINE+1]]:
  Ours[Here] = swap(There);
}

int main(int, char **Argv) {
  // HELPER: launched at {{.*}}rdc.cu:[[#@LINE+1]] as
  both<<<1, 32>>>(atoi(Argv[1]), atoi(Argv[2]));
}
#endif
