// CUB's select and histogram are right and silent with every access covered, and reported once their storage is halved.
// BUILD: %clang %toolkit -O2 %bounds -Rpass=smemguard -Rpass-missed=smemguard -fno-caret-diagnostics %s -o %t %cudart 2> %t.remarks
// BUILD: FileCheck %s --check-prefix=COVERED --implicit-check-not='is unchecked' < %t.remarks && rm %t.remarks
// BUILD: %clang %toolkit -O2 %bounds -DINJECT %s -o %t.injected %cudart
// RUN: %t select 2>&1 | FileCheck %s --check-prefix=RIGHT --implicit-check-not=smemguard
// RUN: %t histogram 2>&1 | FileCheck %s --check-prefix=RIGHT --implicit-check-not=smemguard
// RUN: not %t.injected select 2>&1 | FileCheck %s -DKERNEL=DeviceSelectSweepKernel
// RUN: not %t.injected histogram 2>&1 | FileCheck %s -DKERNEL=DeviceHistogramSweepKernel
// COVERED-DAG: dispatch_select_if.cuh:{{.*}} is {{proved|checked}}
// COVERED-DAG: dispatch_histogram.cuh:{{.*}} is {{proved|checked}}
// RIGHT: right
// CHECK: smemguard: out-of-bounds: {{.*}} past the end of '{{.*}}temp_storage'
// CHECK: [[KERNEL]]

#include "Inputs/program.h"

#define WORDS_LOST(bytes, words) ((bytes) > 1024 ? (words) / 2 : 0)
#include "../../../tools/bench/workloads/cub-injected-bug.h"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_select.cuh>

struct NotEighth {
  __device__ bool operator()(int x) const { return x % 8 != 7; }
};

template <class Algorithm>
void withScratch(Algorithm algorithm) {
  size_t bytes = 0;
  algorithm(nullptr, bytes);
  algorithm(managed<char>(bytes), bytes);
}

int main(int, char **argv) {
  constexpr int N = 256 * 1001, Kept = N / 8 * 7;
  int *out = managed<int>(N), *count = managed<int>(1);
  if (argv[1][0] == 's') {
    int *in = managed<int>(N);
    for (int i = 0; i < N; i++)
      in[i] = i;
    withScratch([&](void *scratch, size_t &bytes) { cub::DeviceSelect::If(scratch, bytes, in, out, count, N, NotEighth()); });
    return verdict(Kept, [&](int i) { return *count == Kept && out[i] == i + i / 7; });
  }
  auto *in = managed<unsigned char>(N);
  for (int i = 0; i < N; i++)
    in[i] = i * 37;
  withScratch([&](void *scratch, size_t &bytes) { cub::DeviceHistogram::HistogramEven(scratch, bytes, in, out, 257, 0, 256, N); });
  return verdict(256, [&](int i) { return out[i] == N / 256; });
}
