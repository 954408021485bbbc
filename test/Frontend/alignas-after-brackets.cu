// As under nvcc, alignas after a shared array's brackets aligns the variable, by a number or by a type.
// RUN: %clang %bare %device -S %s -o - | FileCheck %s

struct alignas(64) Line {
  char bytes[64];
};
constexpr int Wide = 32;
__device__ void use(const void *);

template <class T, int N>
__global__ void kernel() {
  // CHECK-DAG: .extern .shared .align 128 .b8 pool[]
  extern __shared__ char pool[] alignas(128);
  // CHECK-DAG: .align 32 .b8 {{.*}}rows[15]
  __shared__ char rows[3][5] alignas(Wide);
  // CHECK-DAG: .align 64 .b8 {{.*}}byType[7]
  // CHECK-DAG: .align 8 .b8 {{.*}}byKeyword[9]
  __shared__ char byType[7] alignas(T), byKeyword[9] alignas(double);
  // CHECK-DAG: .align 16 .b8 {{.*}}bySum[11]
  // CHECK-DAG: .align 1 .b8 {{.*}}plain[13]
  __shared__ char bySum[11] alignas((N + 2) * sizeof(int)), plain[13];
  use(pool), use(rows), use(byType), use(byKeyword), use(bySum), use(plain);
}
template __global__ void kernel<Line, 2>();
