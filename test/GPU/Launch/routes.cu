// Every way to launch gets the bytes of the sized externs, and the opt-in.
// BUILD: %clang %toolkit -O2 %s -o %t.plain %cudart
// BUILD: %clang %toolkit -O0 %bounds -DCUDA_API_PER_THREAD_DEFAULT_STREAM %s -o %t.per-thread %cudart
// RUN: %t.plain 2>&1 | FileCheck %s --implicit-check-not=smemguard
// RUN: %t.per-thread 2>&1 | FileCheck %s --implicit-check-not=smemguard
// CHECK: passed

#include "Inputs/kernels.h"
#include <thread>

int main() {
  Result R;
  const unsigned Sum = TableBytes + RestBytes;

  both<0><<<1, Threads, RestBytes>>>(R.Out);
  REQUIRE(R.take() == Sum);
  both<0><<<1, Threads, 2 * RestBytes>>>(R.Out);
  REQUIRE(R.take() == Sum + RestBytes);

  void (*volatile Pointer)(unsigned *) = both<1>;
  Pointer<<<1, Threads, RestBytes>>>(R.Out);
  REQUIRE(R.take() == Sum);

  CUDA(cudaLaunchKernel((void *)both<2>, 1, Threads, R.Arguments, RestBytes));
  REQUIRE(R.take() == Sum);

  cudaLaunchConfig_t Config{1, Threads, RestBytes};
  CUDA(cudaLaunchKernelEx(&Config, both<3>, R.Out));
  REQUIRE(R.take() == Sum && Config.dynamicSmemBytes == RestBytes);

  CUDA(cudaLaunchCooperativeKernel(both<4>, 1, Threads, R.Arguments, RestBytes));
  REQUIRE(R.take() == Sum);

  cudaKernel_t Handle;
  CUDA(cudaGetKernel(&Handle, both<5>));
  CUDA(cudaLaunchKernel((void *)Handle, 1, Threads, R.Arguments, RestBytes));
  REQUIRE(R.take() == Sum);

  // As a thread's first call, with no context yet.
  CUDA(cudaGetKernel(&Handle, both<8>));
  std::thread([&] { CUDA(cudaLaunchKernel((void *)Handle, 1, Threads, R.Arguments, RestBytes)); }).join();
  REQUIRE(R.take() == Sum);

  cudaFunction_t Function;
  CUDA(cudaGetFuncBySymbol(&Function, (void *)both<7>));
  CUDA(cudaLaunchKernel((void *)Function, 1, Threads, R.Arguments, RestBytes));
  REQUIRE(R.take() == Sum);

  // A launch that pays for the only array is not charged twice.
  sizedOnly<0><<<1, Threads, TableBytes>>>(R.Out);
  REQUIRE(R.take() == TableBytes);
  sizedOnly<1><<<1, Threads>>>(R.Out);
  REQUIRE(R.take() == TableBytes);

  // An earlier error is still there for the program to find.
  REQUIRE(cudaSetDevice(-1) == cudaErrorInvalidDevice);
  both<6><<<1, Threads, RestBytes>>>(R.Out);
  REQUIRE(cudaGetLastError() == cudaErrorInvalidDevice);
  REQUIRE(R.take() == Sum);
  puts("passed");
}
