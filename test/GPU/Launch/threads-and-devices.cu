// Launches get their bytes from any thread, on each device, and after a reset.
// BUILD: %clang %toolkit -O2 %s -o %t %cudart -pthread
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=smemguard
// CHECK: passed

#include "Inputs/kernels.h"
#include <thread>

int main() {
  int Devices;
  CUDA(cudaGetDeviceCount(&Devices));
  for (int Round = 0; Round != 2; ++Round) {
    Result Results[8];
    std::thread Workers[8];
    for (int W = 0; W != 8; ++W)
      Workers[W] = std::thread([&, W] {
        // On device 0 the launch is the thread's first CUDA call.
        if (W % Devices)
          CUDA(cudaSetDevice(W % Devices));
        for (unsigned Bytes = RestBytes + W * 4; Bytes < 4000; Bytes += 256) {
          both<0><<<1, Threads, Bytes>>>(Results[W].Out);
          REQUIRE(Results[W].take() == TableBytes + Bytes);
        }
      });
    for (std::thread &Worker : Workers)
      Worker.join();
    CUDA(cudaDeviceReset());
  }
  // Here the launch itself brings the context back.
  sizedOnly<0><<<1, 1>>>(nullptr);
  REQUIRE(cudaGetLastError() == cudaSuccess);
  puts("passed");
}
