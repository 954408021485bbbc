// The report reads source, and gives each kernel's dynamic bytes in the source's names.
// RUN: smemguard report %s -- %bare | FileCheck %s
// RUN: smemguard report --json %s -- %bare | FileCheck %s --check-prefix=JSON

// CHECK-LABEL: kernel reduce
// CHECK: dynamic needs 8 * blockDim.x bytes{{$}}
// JSON: "dynamic_formula": "8 * blockDim.x",
// JSON-NEXT: "dynamic_formula_complete": true
__global__ void reduce(double *data) {
  extern __shared__ double partial[];
  partial[threadIdx.x] = data[threadIdx.x];
  for (unsigned s = blockDim.x / 2; s; s /= 2) {
    __syncthreads();
    if (threadIdx.x < s)
      partial[threadIdx.x] += partial[threadIdx.x + s];
  }
}

__device__ void fill(float *to, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    to[i] = 0;
}
struct Shape {
  int rows, cols;
};
// CHECK-LABEL: kernel carved
// CHECK: dynamic needs 4 * shape.cols * shape.rows + 4 * extra bytes{{$}}
__global__ void carved(Shape shape, int extra) {
  extern __shared__ float pool[];
  fill(pool, shape.rows * shape.cols);
  fill(pool + shape.rows * shape.cols, extra);
}

// CHECK-LABEL: kernel histogram
// CHECK: dynamic needs 4 * bins bytes, and perhaps more: some of its accesses have no known bound
// JSON: "dynamic_formula": "4 * bins",
// JSON-NEXT: "dynamic_formula_complete": false
__global__ void histogram(const int *in, int bins) {
  extern __shared__ float counts[];
  fill(counts, bins);
  __syncthreads();
  counts[in[threadIdx.x]] = 1;
}

// CHECK-LABEL: kernel lookUp
// CHECK: dynamic what the launch gives
// JSON: "dynamic_formula": null,
__global__ void lookUp(int *data) {
  extern __shared__ int table[];
  *data = table[*data];
}

// CHECK: dynamic needs 4 * min(32, blockDim.x) + 128 bytes{{$}}
__global__ void firstWarp(float *out) {
  extern __shared__ float s[];
  if (threadIdx.x < 32)
    out[threadIdx.x] = s[threadIdx.x + 32];
}
