// Clang accepts every form of sized extern, on the device and host sides.
// RUN: not %stock %bare -fsyntax-only %s 2>&1 | FileCheck %s --check-prefix=STOCK
// RUN: %clang %bare -Wall -Werror -Wfatal-errors -fsyntax-only %s 2>&1 | count 0
// RUN: %clang %bare -Wall -Werror --cuda-host-only -c %s -o %t.o 2>&1 | count 0
// RUN: %clang %bare %device -Xclang -disable-llvm-passes -S -emit-llvm %s -o - | FileCheck %s
// STOCK: error: __shared__ variable 'atFile' cannot be 'extern'

// CHECK-DAG: @atFile = external {{.*}}addrspace(3) global [100 x float]
extern __shared__ float atFile[100];
// CHECK-DAG: @withDevice = external {{.*}}addrspace(3) global [2 x [3 x i32]]
extern __device__ __shared__ int withDevice[2][3];
// CHECK-DAG: @withSpace = external {{.*}}addrspace(3) global [5 x i32]
extern __shared__ __attribute__((address_space(3))) int withSpace[5];
// CHECK-DAG: @inC = external {{.*}}addrspace(3) global [6 x i32]
extern "C" {
extern __shared__ int inC[6];
}
namespace space {
// CHECK-DAG: @_ZN5space7alignedE = external {{.*}}addrspace(3) global [7 x i8], align 64
extern __shared__ __align__(64) char aligned[7];
} // namespace space
namespace {
// CHECK-DAG: @_ZN12_GLOBAL__N_16hiddenE = external {{.*}}addrspace(3) global [8 x i32]
extern __shared__ int hidden[8];
} // namespace

struct Pair {
  int a, b;
  // A member's body is parsed after its class, from saved tokens.
  __device__ static int *late() {
    // CHECK-DAG: @inMember = external {{.*}}addrspace(3) global [9 x i32]
    extern __shared__ int inMember[9];
    return inMember;
  }
};

#define DECLARE(name, n) extern __shared__ short name[n]

template <class T, int N>
__device__ T *typed() {
  // CHECK-DAG: @inTemplate = external {{.*}}addrspace(3) global [11 x double]
  extern __shared__ T inTemplate[N];
  static_assert(sizeof inTemplate == N * sizeof(T), "the type is kept");
  return inTemplate;
}

__global__ void kernel(void **out) {
  // CHECK-DAG: @first = external {{.*}}addrspace(3) global [12 x i32]
  // CHECK-DAG: @scalar = external {{.*}}addrspace(3) global i32
  extern __shared__ int first[12], scalar;
  // CHECK-DAG: @pair = external {{.*}}addrspace(3) global %struct.Pair
  __shared__ extern Pair pair;
  // CHECK-DAG: @byMacro = external {{.*}}addrspace(3) global [13 x i16]
  DECLARE(byMacro, 13);
  void *all[] = {atFile, withDevice, (int *)withSpace, inC, space::aligned, hidden, Pair::late(), typed<double, 11>(), first, &scalar, &pair, byMacro};
  for (void *p : all)
    *out++ = p;
}
