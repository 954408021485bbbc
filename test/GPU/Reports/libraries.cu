// Reports arrive from each of several checked libraries, even once it is closed.
// BUILD: %clang %toolkit -O2 %bounds -mllvm -smemguard-recover -DLIBRARY -fPIC -shared %s -o %t.1.so %cudart
// BUILD: cp %t.1.so %t.2.so
// BUILD: clang++ -x c++ %s -o %t -ldl
// RUN: not %t 32 %t.1.so %t.2.so 2>&1 | FileCheck %s
// RUN: %t 31 %t.1.so %t.2.so 2>&1 | FileCheck %s --check-prefix=FINE --implicit-check-not=smemguard

// CHECK:      smemguard: out-of-bounds
// CHECK:      launched at {{.*}}libraries.cu:{{[0-9]+}} as <<<1, 2, 0>>>
// CHECK:      smemguard: summary: 2 faults
// CHECK:      smemguard: out-of-bounds
// CHECK:      launched at {{.*}}libraries.cu:{{[0-9]+}} as <<<1, 3, 0>>>
// CHECK:      smemguard: summary: 3 faults
// CHECK:      all closed
// FINE:       all closed

#ifdef LIBRARY
static __device__ int Sink;

static __global__ void poke(int At) {
  __shared__ int Slots[32];
  Slots[At] = 1;
  __syncthreads();
  Sink = Slots[threadIdx.x];
}

extern "C" void launch(int Threads, int At) { poke<<<1, Threads>>>(At); }
#else
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

int main(int Argc, char **Argv) {
  for (int I = 2; I != Argc; ++I) {
    void *Library = dlopen(Argv[I], RTLD_NOW | RTLD_LOCAL);
    ((void (*)(int, int))dlsym(Library, "launch"))(I, atoi(Argv[1]));
    dlclose(Library);
  }
  fputs("all closed\n", stderr);
}
#endif
