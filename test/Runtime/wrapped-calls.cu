// Launches go through the runtime only where a kernel may have sized externs.
// DEFINE: %{host} = %clang %bare --cuda-host-only -Xclang -target-sdk-version=12.0 -w -S -emit-llvm %s -o -
// RUN: %{host} | not grep __smemguard
// RUN: %{host} -DSIZED > %t.ll
// RUN: FileCheck %s --check-prefix=SIZED --implicit-check-not=pthread_create < %t.ll
// RUN: %{host} -DFOREIGN | FileCheck %s --check-prefix=FOREIGN
// RUN: %{host} -DSIZED --target=riscv64-linux-gnu 2>&1 | not grep __smemguard_cuda

// A second run changes nothing, and two units share one copy of the runtime.
// RUN: %opt -passes=smemguard -S < %t.ll > %t.again.ll
// RUN: opt -passes=verify -S < %t.ll | diff - %t.again.ll
// RUN: %{host} -DSIZED -Dkernel=other -Dlaunch=other_launch %bounds > %t.other.ll
// RUN: clang++ -w -r %t.ll %t.other.ll -o %t.o
// RUN: llvm-nm %t.o | grep __smemguard_cudaLaunchKernel | count 1
// RUN: llvm-readelf -sW %t.o | grep smemguard | not grep -w GLOBAL
// RUN: llvm-nm --undefined-only %t.o | not grep smemguard

// SIZED:       define {{.*}}__device_stub__kernel
// SIZED:       call {{.*}}@__smemguard_cudaLaunchKernel
// SIZED:       define linkonce_odr hidden {{.*}}@__smemguard_cudaLaunchKernel{{.*}} comdat
// SIZED:       call {{.*}}@cudaLaunchKernel(

// FOREIGN:     define {{.*}}__device_stub__kernel
// FOREIGN:     call {{.*}}@cudaLaunchKernel(
// FOREIGN:     define {{.*}}launch
// FOREIGN:     call {{.*}}@__smemguard_cudaLaunchKernel

__global__ void kernel(int *Out) {
#ifdef SIZED
  extern __shared__ int Stage[32];
#else
  extern __shared__ int Stage[];
#endif
  *Out = Stage[0];
}

void launch(const void *Any) {
  kernel<<<1, 1, 128>>>(nullptr);
#ifdef FOREIGN
  cudaLaunchKernel(Any, 1, 1, nullptr, 0, nullptr);
#endif
}
