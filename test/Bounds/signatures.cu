// A function that another unit may call keeps its signature, and still tests what it is given.
// RUN: for level in 0 2; do %checked -O$level -fgpu-rdc -emit-llvm -Rpass=smemguard %s -o %t.ll 2>&1 | FileCheck %s --check-prefix=REMARK && \
// RUN:   FileCheck %s < %t.ll || exit 1; done

// CHECK-DAG: define dso_local {{[a-z ]*}}ptr @advance(ptr {{[^%]*%[a-z0-9]+}}, i32 {{[^%]*%[a-z0-9]+}})
extern "C" __device__ __attribute__((noinline)) int *advance(int *array, int by) {
  // REMARK-DAG: signatures.cu:[[#@LINE+1]]:{{.*}} store of {{.*}}memory of unknown origin is checked in place
  array[by] = 1;
  return array + by;
}

// CHECK-DAG: define dso_local ptx_kernel void @kernel(ptr {{[^%]*%[a-z0-9]+}})
extern "C" __global__ void kernel(int *__restrict__ data) {
  __shared__ int a[64];
  // REMARK-DAG: signatures.cu:[[#@LINE+1]]:{{.*}} load of 'a'{{.*}} is checked in place
  data[1] = advance(a, data[0])[1];
}
