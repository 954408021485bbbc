// OpenMP in a CUDA source's host code works where LLVM's library is installed. Elsewhere a note names the package.
// RUN: if smemguard-nvcc -Xcompiler -fopenmp %s -o %t 2>%t.log; then %t | FileCheck %s; \
// RUN: else FileCheck %s --check-prefix=MISSING < %t.log; fi
// CHECK:   3 threads
// MISSING: smemguard-nvcc: note: OpenMP in a CUDA source needs {{.*}}libomp.so; install libomp-22-dev

#include <cstdio>

int main() {
  int threads = 0;
#pragma omp parallel num_threads(3) reduction(+ : threads)
  threads++;
  printf("%d threads\n", threads);
}
