// With the plugin alone, __cluster_dims__ and __maxnreg__ reach the PTX, from templates too, and a register's name needs one percent sign.
// RUN: %clang %bare %device -Werror -O1 -S %s -o - | FileCheck %s --implicit-check-not=smemguard.attributes
// RUN: not %clang %bare %device -DBAD -S %s -o %t 2>&1 | FileCheck %s --check-prefix=BAD

// CHECK-LABEL: .entry plain(
// CHECK:       .reqnctapercluster 2, 1, 1
// CHECK:       mov.u32 {{%r[0-9]+}}, %laneid; add.u32 {{.*}}, %warpid; // %%kept
// CHECK:       .reg .u32 %own;
extern "C" __global__ void __attribute__((cluster_dims(2))) plain(unsigned *out) {
  asm volatile("mov.u32 %0, %laneid; add.u32 %0, %0, %%warpid; // %%%%kept" : "=r"(*out));
  asm volatile(".reg .u32 %own;");
}

// CHECK-LABEL: .entry {{.*}}generic
// CHECK-DAG:   .maxnreg 40
// CHECK-DAG:   .reqnctapercluster 2, 4, 1
namespace inner {
template <int N>
__global__ void __attribute__((maxnreg(10 * N), cluster_dims(2, N))) generic() {}
} // namespace inner
template __global__ void inner::generic<4>();

#ifdef BAD
// BAD: kernel-attributes.cu:[[#@LINE+1]]:{{.*}}requires an integer constant
__global__ void __attribute__((maxnreg("many"))) bad() {}
#endif
