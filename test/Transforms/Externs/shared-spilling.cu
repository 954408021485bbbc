// ptxas cannot spill to shared memory beside dynamic memory, so a kernel whose externs move there loses that request.
// RUN: %clang %bare %device -O2 -S %s -o %t.ptx -Rpass-missed=smemguard 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: FileCheck %s --implicit-check-not=enable_smem_spilling < %t.ptx
// RUN: %clang %bare %device -O2 -S -mllvm -smemguard-sized-extern=static %s -o - | grep enable_smem_spilling | count 2

// CHECK-LABEL: .entry moved(
extern "C" __global__ void moved(int *data) {
  // REMARK: shared-spilling.cu:[[#@LINE+1]]:{{.*}} enable_smem_spilling is ignored beside a sized extern
  asm volatile(".pragma \"enable_smem_spilling\";");
  extern __shared__ int tile[256];
  *data = tile[*data];
}

// CHECK-LABEL: .entry fixed(
// CHECK:       enable_smem_spilling
extern "C" __global__ void fixed(int *data) {
  asm volatile(".pragma \"enable_smem_spilling\";");
  __shared__ int tile[256];
  tile[threadIdx.x] = 1;
  *data = tile[*data];
}
