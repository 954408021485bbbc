// However the program launches and ends, one report arrives and the status is 1.
// BUILD: %clang %toolkit -O2 %bounds %s -o %t %cudart -pthread
// DEFINE: %{check} = FileCheck %s --implicit-check-not=smemguard
// RUN: not %t sync 2>&1 | %{check} --check-prefixes=CHECK,SYNC
// RUN: not %t million 2>&1 | %{check} --check-prefixes=CHECK,MILLION
// RUN: not %t no-sync 2>&1 | %{check}
// RUN: not %t reset 2>&1 | %{check}
// RUN: not %t after-reset 2>&1 | %{check}
// RUN: not %t streams 2>&1 | %{check}
// RUN: not %t graph 2>&1 | %{check} --check-prefixes=CHECK,GRAPH
// RUN: not %t threads 2>&1 | %{check}
// RUN: not %t destructor 2>&1 | %{check}
// RUN: not env SMEMGUARD_OPTIONS=trap_wait_ms=3000 %t linger 2>&1 | %{check} --check-prefixes=CHECK,SYNC
// RUN: not %t _exit 2>&1 | %{check}
// RUN: not env CUDA_LAUNCH_BLOCKING=1 %t sync 2>&1 | %{check}
// RUN: %t correct 2>&1 | count 0
// RUN: env CUDA_VISIBLE_DEVICES= %t no-sync 2>&1 | count 0

#include <cstdio>
#include <cstring>
#include <thread>
#include <unistd.h>

__device__ int Sink;

__global__ void poke(int At, unsigned DelayMs = 0) {
  __shared__ int Slots[32];
  for (unsigned I = 0; I != DelayMs; ++I)
    __nanosleep(1000000);
  // CHECK:      smemguard: out-of-bounds: 4-byte write past the end of 'Slots'
  // CHECK-NEXT: arrives.cu:[[#@LINE+2]]:
  // MILLION-SAME: thread (0,0,0) of block (0,0,0)
  Slots[At] = 1;
  __syncthreads();
  Sink = Slots[0];
}

struct LaunchesLate {
  ~LaunchesLate() { poke<<<1, 32>>>(32, 100); }
};

int main(int, char **Argv) {
  auto Is = [&](const char *Name) { return !strcmp(Argv[1], Name); };
  if (Is("correct") || Is("after-reset")) {
    poke<<<1, 32>>>(31, 100);
    cudaDeviceReset();
    poke<<<1, 32>>>(Is("correct") ? 31 : 32, 100);
  } else if (Is("sync") || Is("linger")) {
    poke<<<1, 32>>>(32);
    sleep(Is("linger") ? 4 : 0);
    // SYNC: then: cudaErrorLaunchFailure
    fprintf(stderr, "then: %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  } else if (Is("million")) {
    poke<<<1024, 1024>>>(32);
    cudaDeviceSynchronize();
  } else if (Is("_exit")) {
    poke<<<1, 32>>>(32);
    cudaDeviceSynchronize();
    _exit(0);
  } else if (Is("no-sync") || Is("reset")) {
    poke<<<1, 32>>>(32, 300);
    if (Is("reset"))
      cudaDeviceReset();
  } else if (Is("streams")) {
    cudaStream_t Stream;
    for (int I = 0; I != 4; ++I) {
      cudaStreamCreateWithFlags(&Stream, cudaStreamNonBlocking);
      poke<<<1, 32, 0, Stream>>>(32, 100);
    }
  } else if (Is("graph")) {
    cudaStream_t Stream;
    cudaGraph_t Graph;
    cudaGraphExec_t Executable;
    cudaStreamCreateWithFlags(&Stream, cudaStreamNonBlocking);
    cudaStreamBeginCapture(Stream, cudaStreamCaptureModeGlobal);
    // GRAPH: launched at {{.*}}arrives.cu:[[#@LINE+1]] as <<<2, (8,4), 0>>>
    poke<<<2, dim3(8, 4), 0, Stream>>>(32, 100);
    cudaStreamEndCapture(Stream, &Graph);
    cudaGraphInstantiate(&Executable, Graph);
    cudaGraphLaunch(Executable, Stream);
  } else if (Is("threads")) {
    std::thread Workers[8];
    for (std::thread &Worker : Workers)
      Worker = std::thread([] { poke<<<4, 32, 0, cudaStreamPerThread>>>(32, 100); });
    for (std::thread &Worker : Workers)
      Worker.join();
  } else if (Is("destructor")) {
    cudaFree(nullptr);
    static LaunchesLate Object;
    poke<<<1, 32>>>(31);
  }
}
