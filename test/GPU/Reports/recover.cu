// With -smemguard-recover a bad write is skipped, a bad read gives zero,
// barriers meet, and the summary counts every fault.
// BUILD: %clang %toolkit -O2 %bounds -mllvm -smemguard-recover %s -o %t %cudart
// RUN: not %t 32 2>&1 | FileCheck %s --implicit-check-not=smemguard
// RUN: env SMEMGUARD_OPTIONS=exitcode=0:format=json %t 32 2>&1 | FileCheck %s --check-prefix=JSON
// RUN: %t 0 2>&1 | FileCheck %s --check-prefix=FINE --implicit-check-not=smemguard

// Blocks run ahead of the one that reports, so either site may come first.
// CHECK-DAG:  smemguard: out-of-bounds: 4-byte write past the end of 'First'
// CHECK-DAG:  smemguard: out-of-bounds: 4-byte read past the end of 'First'
// CHECK:      cudaSuccess: read 0, neighbour 7
// CHECK:      cudaSuccess: read 0, neighbour 7
// CHECK:      smemguard: summary: 4194304 faults at 2 sites
// JSON:       {"version":1,"name":"summary",{{.*}}"faults":4194304,
// FINE:       cudaSuccess: read 1, neighbour 7

#include <cstdio>
#include <cstdlib>

__global__ void overrun(int *Out, int By) {
  __shared__ int First[32], Second[32];
  int Lane = threadIdx.x % 32;
  Second[Lane] = 7;
  __syncthreads();
  // CHECK-DAG: 2097152 {{.*}}recover.cu:[[#@LINE+1]]:{{[0-9]+}} out-of-bounds write of 'First'
  First[Lane + By] = 1;
  __syncthreads();
  // CHECK-DAG: 2097152 {{.*}}recover.cu:[[#@LINE+1]]:{{[0-9]+}} out-of-bounds read of 'First'
  Out[0] = First[31 - Lane + By];
  Out[1] = Second[31 - Lane];
}

int main(int, char **Argv) {
  for (int Round = 0; Round != 2; ++Round) {
    int *Out, Got[2];
    cudaMalloc(&Out, sizeof Got);
    overrun<<<1024, 1024>>>(Out, atoi(Argv[1]));
    cudaError_t Error = cudaMemcpy(Got, Out, sizeof Got, cudaMemcpyDeviceToHost);
    fprintf(stderr, "%s: read %d, neighbour %d\n", cudaGetErrorName(Error),
            Got[0], Got[1]);
    cudaDeviceReset();
  }
}
