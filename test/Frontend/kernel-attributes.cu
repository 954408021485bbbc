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

// The operand may be in another string, of a macro too.
// CHECK-LABEL: .entry pieces(
// CHECK:       mov.u32 a, %laneid; add.u32 a, a, %warpid; add.u32 {{%r[0-9]+}}, a, 1;
// CHECK:       mov.u32 b, %smid;
// CHECK:       .reg .u32 %first; .reg .u32 %second;
#define LANE "mov.u32 a, %laneid; "
struct Pieces {
  __device__ static void read(unsigned *out) { asm volatile(LANE "add.u32 a, a, %warpid; "
                                                                 "add.u32 %0, a, 1;" : "=r"(*out)); }
};
extern "C" __global__ void pieces(unsigned *out) {
  Pieces::read(out);
  [] { asm volatile("mov.u32 b, %smid;" ::: "memory"); }();
  asm volatile(".reg .u32 %first; "
               ".reg .u32 %second;");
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
