// An object that release 0.1 compiled links with a new one, in either order, and each reports, whichever launches it.
// REQUIRES: x86_64-host
// BUILD: %clang %toolkit -O2 %bounds -c %s -o %t.o
// BUILD: clang++ %S/Inputs/released.o %t.o -o %t.first %cudart
// BUILD: clang++ %t.o %S/Inputs/released.o -o %t.last %cudart
// RUN: for program in %t.first %t.last; do \
// RUN:   bash %S/Inputs/faults.sh $program %s earlier:1 later:1 || exit; \
// RUN:   not $program own 1 2>&1 | FileCheck %s --check-prefixes=earlier,OWN || exit; \
// RUN: done
// RIGHT: right

// earlier:      smemguard: out-of-bounds: 4-byte read past the end of 'kept'
// earlier-NEXT: at released.cu:10:12 in earlier(
// earlier:      'kept' is int[32], declared at released.cu:6
// OWN:          launched at released.cu:13 as <<<1, 32, 0>>>

#include "Inputs/choice.h"

__global__ void earlier(int *out, int step);
void launchEarlier(int *out, int step);

__global__ void later(int *out, int step) {
  __shared__ int array[N];
  int t = threadIdx.x;
  array[t] = t;
  __syncthreads();
  // later:      smemguard: out-of-bounds: 4-byte read past the end of 'array'
  // later-NEXT: released-object.cu:[[#@LINE+1]]:
  out[t] = array[N - 1 - t + step];
}

int main(int, char **argv) {
  if (!strcmp(argv[1], "own"))
    launchEarlier(managed<int>(N), atoi(argv[2]));
  return runChosen(argv, {{"earlier", earlier}, {"later", later}});
}
