// Two pointers to the start of one array are named if they are used as two arrays.
// RUN: %verify %s

template <class T>
__device__ T *scratch() {
  __shared__ T buffer[128]; // expected-note {{there is one 'buffer' in a block, however often its function is called}}
  return buffer;
}

__global__ void calledTwice(float *data) {
  float *sums = scratch<float>();
  float *squares = scratch<float>(); // expected-warning {{this pointer and the one at line 11 both point to the start of 'buffer', but 'calledTwice' uses them as separate arrays}}
  sums[threadIdx.x] = data[threadIdx.x];
  squares[threadIdx.x] = data[threadIdx.x] * data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = sums[0] + squares[0];
}

__global__ void twoCasts(float *data) {
  extern __shared__ char raw[];
  int *keys = (int *)raw;
  float *values = (float *)raw; // expected-warning {{both point to the start of 'raw'}}
  keys[threadIdx.x] = 1;
  values[threadIdx.x] = 2;
  __syncthreads();
  data[keys[0]] = values[0];
}

__global__ void inTurns(float *data) {
  float *first = scratch<float>(), *second = scratch<float>();
  first[threadIdx.x] = data[0];
  __syncthreads();
  data[1] = first[0];
  __syncthreads();
  second[threadIdx.x] = data[2];
  __syncthreads();
  data[3] = second[0];
}

__global__ void inPlace(float *data) {
  float *from = scratch<float>(), *to = scratch<float>(), *half = scratch<float>() + 64;
  from[threadIdx.x] = data[0];
  half[threadIdx.x] = data[1];
  to[threadIdx.x] = from[threadIdx.x] * 2;
  __syncthreads();
  data[2] = from[0] + to[1] + half[0];
}
void launch(float *p) { inPlace<<<1, 64>>>(p); }
