// The optimiser neither hides a doubtful access nor moves it to another line.
// RUN: for level in 0 1 2 3; do %verdicts -O$level %s || exit 1; done

// Any index but 0 would be undefined, so the optimiser would take it to be 0.
__global__ void single(int *data) {
  __shared__ int one[1];
  one[data[0]] = data[1]; // expected-remark {{store of 'one' is checked in place}}
  __syncthreads();
  data[2] = one[data[3]]; // expected-remark {{load of 'one' is checked in place}}
}

// The stores would be merged into one that has no line.
__global__ void arms(int *data) {
  __shared__ int a[64];
  int i = data[0], j = data[1];
  if (data[2])
    a[i] = 1; // expected-remark {{store of 'a' is checked in place}}
  else
    a[j] = 2; // expected-remark {{store of 'a' is checked in place}}
  __syncthreads();
  data[3] = a[0]; // expected-remark {{load of 'a' is proved safe}}
}

// The load would leave its loop, and lose its line.
__global__ void hoisted(int *data, int n) {
  __shared__ int a[64];
  a[threadIdx.x % 64] = n; // expected-remark {{store of 'a' is proved safe}}
  __syncthreads();
  int i = data[0], product = 1;
#pragma nounroll
  for (int k = 0; k < n; k++)
    product = product * k + a[i]; // expected-remark {{load of 'a' is checked in place}}
  data[1] = product;
}

#define GET(into, from) \
  do {                  \
    into = from;        \
  } while (0)

// So would these loads, although one address is captured and both are deep in their arms.
__global__ void captured(int *data) {
  __shared__ int a[64];
  a[threadIdx.x % 64] = 1; // expected-remark {{store of 'a' is proved safe}}
  __syncthreads();
  int *p = a + data[0], j = data[1], value;
  [&] {
    if (data[2])
      GET(value, a[j]); // expected-remark {{load of 'a' is checked in place}}
    else
      GET(value, p[j]); // expected-remark {{load of 'a' is checked in place}}
  }();
  data[3] = value;
}

// These would become one memset, at the line of the first.
__global__ void cleared(int *data) {
  __shared__ int a[64];
  int *p = a + data[0];
  p[0] = 0;                       // expected-remark {{store of 'a' is checked in place}}
  p[1] = 0;                       // expected-remark {{store of 'a' is checked in place}}
  __builtin_memset(p + 2, 0, 24); // expected-remark {{memset of 'a' is checked in place}}
  __builtin_memset(p + 8, 0, 24); // expected-remark {{memset of 'a' is checked in place}}
  __syncthreads();
  data[1] = a[0]; // expected-remark {{load of 'a' is proved safe}}
}

// The last round's store is merged with the one to global memory.
__global__ void early(int *data, unsigned m) {
  __shared__ int a[64];
  int sum = data[0];
  for (unsigned i = 0; i < 2; i++) {
    if (threadIdx.x) {
      data[threadIdx.x + m] = sum;
      goto done;
    }
    a[(i - m) * 3] = sum++; // expected-remark 1+ {{store of 'a' is checked in place}}
  }
done:
  __syncthreads();
  data[1] = a[0]; // expected-remark {{load of 'a' is proved safe}}
}
