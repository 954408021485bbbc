// An entry test names the members of a parameter as the source does.
// RUN: %checked -O2 -Rpass-analysis=smemguard %s -o /dev/null 2>&1 | FileCheck %s
// CHECK: the entry test is {{.*}}dynamic bytes >= 4 * {{shape.rows \* shape.pitch|shape.pitch \* shape.rows}}

struct Shape {
  int unused, rows, pitch;
};

__global__ void clear(int value, Shape shape) {
  extern __shared__ int tile[];
  for (int i = threadIdx.x; i < shape.rows * shape.pitch; i += blockDim.x)
    tile[i] = value;
}
