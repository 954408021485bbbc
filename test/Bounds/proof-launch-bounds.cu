// A thread index is proved by the largest block that can be launched, and only by that.
// RUN: %verdicts -O2 %s

__shared__ int a[256], whole[1024], nearly[1023];

__global__ __launch_bounds__(256) void bounded() { a[threadIdx.x] = 1; } // expected-remark {{is proved safe}}
__global__ __launch_bounds__(257) void loose() { a[threadIdx.x] = 1; }   // expected-remark {{is checked}}
__global__ void unbounded() { a[threadIdx.x] = 1; }                      // expected-remark {{is checked}}
__global__ void anyBlock() { whole[threadIdx.x] = 1; }                   // expected-remark {{is proved safe}}
__global__ void notTheLargest() { nearly[threadIdx.x] = 1; }             // expected-remark {{is checked}}

// Nothing is known of dynamic memory before the launch.
extern __shared__ int pool[];
__global__ __launch_bounds__(1) void dynamic() { pool[threadIdx.x] = 1; } // expected-remark {{is checked}}

__global__ void read(int *i) { *i = a[*i & 1] + whole[*i & 1] + nearly[*i & 1]; } // expected-remark 3 {{is proved safe}}
