// However a pointer travels, it is silent up to the end of its own array and reported one past it.
// BUILD: for level in %levels; do %clang %toolkit -O$level %bounds %s -o %t.$level %cudart || exit 1; done
// RUN: for level in %levels; do bash %S/Inputs/faults.sh %t.$level %s \
// RUN:   swapped:1 table:1 member:1 captured:1 called:1 recursive:1 returned:1 aligned:1 tuple:1 copied:1 nested:1 anywhere:1 juggled:1 || exit 1; done
// RIGHT: right

#include "Inputs/choice.h"
#include <cstdint>

// Where there are two arrays, the longer has room for the index that overruns the shorter.
__global__ void swapped(int *out, int step) {
  __shared__ int longer[2 * N], shorter[N];
  int t = threadIdx.x, *from = shorter, *to = longer;
  from[t] = t;
#pragma nounroll
  for (int round = 0; round < blockDim.x / 8 + 1; round++) {
    __syncthreads();
    // swapped:      4-byte write past the end of 'shorter'
    // swapped-NEXT: origins.cu:[[#@LINE+1]]:
    to[t + step] = from[N - 1 - t];
    int *old = from;
    from = to;
    to = old;
  }
  out[t] = from[t];
}

__global__ void table(int *out, int step) {
  __shared__ int longer[2 * N], shorter[N];
  int t = threadIdx.x, *stages[3];
  stages[0] = stages[2] = longer;
  stages[1] = shorter;
#pragma nounroll
  for (int stage = 0; stage < blockDim.x / 16 + 1; stage++)
    // table:      4-byte write past the end of 'shorter'
    // table-NEXT: origins.cu:[[#@LINE+1]]:
    stages[stage][t + step] = t;
  __syncthreads();
  out[t] = (longer[N - 1 - t] + shorter[N - 1 - t]) / 2;
}

struct Views {
  int *first, *second;
  __device__ void put(int at, int value) const {
    first[at] = value;
    // member:      4-byte write past the end of 'shorter'
    // member-NEXT: origins.cu:[[#@LINE+1]]:
    second[at] = value;
  }
};

__global__ void member(int *out, int step) {
  __shared__ int longer[2 * N], shorter[N];
  int t = threadIdx.x;
  Views views;
  views.first = longer;
  views.second = shorter;
  Views copy = views;
  copy.put(t + step, t);
  __syncthreads();
  out[t] = (longer[N - 1 - t] + shorter[N - 1 - t]) / 2;
}

__global__ void captured(int *out, int step) {
  __shared__ int longer[2 * N], shorter[N];
  int t = threadIdx.x, *byValue = longer, *byReference = shorter;
  auto put = [byValue, &byReference, t](int at) {
    byValue[at] = t;
    // captured:      4-byte write past the end of 'shorter'
    // captured-NEXT: origins.cu:[[#@LINE+1]]:
    byReference[at] = t;
  };
  put(t + step);
  __syncthreads();
  out[t] = (longer[N - 1 - t] + shorter[N - 1 - t]) / 2;
}

__device__ __noinline__ void put(int *array, int at, int value) {
  // called:      4-byte write past the end of 'shorter'
  // called-NEXT: origins.cu:[[#@LINE+1]]:
  array[at] = value;
}

__global__ void called(int *out, int step) {
  __shared__ int longer[2 * N], shorter[N];
  int t = threadIdx.x;
  put(longer, t + step, t);
  put(shorter, t + step, t);
  __syncthreads();
  put(out, t, (longer[N - 1 - t] + shorter[N - 1 - t]) / 2);
}

__device__ __noinline__ int sum(const int *array, int count) {
  if (count == 1)
    // recursive:      4-byte read past the end of 'shorter'
    // recursive-NEXT: origins.cu:[[#@LINE+1]]:
    return *array;
  return sum(array, count / 2) + sum(array + count / 2, count - count / 2);
}

__global__ void recursive(int *out, int step) {
  __shared__ int longer[2 * N], shorter[N];
  int t = threadIdx.x;
  longer[t] = longer[N + t] = shorter[t] = 1;
  __syncthreads();
  out[t] = sum(longer, N + step) + sum(shorter, N + step) - N - 1 - t;
}

__device__ __noinline__ int *pick(int *even, int *odd, int which) { return which % 2 ? odd : even; }

__global__ void returned(int *out, int step) {
  __shared__ int longer[2 * N], shorter[N];
  int t = threadIdx.x;
  for (int which = t; which < t + 2; which++)
    // returned:      4-byte write past the end of 'shorter'
    // returned-NEXT: origins.cu:[[#@LINE+1]]:
    pick(longer, shorter, which)[t + step] = t;
  __syncthreads();
  out[t] = (longer[N - 1 - t] + shorter[N - 1 - t]) / 2;
}

struct View {
  int count;
  int *data;
};
struct Pair {
  View first, second;
};
__device__ __noinline__ Pair both(int *first, int *second) { return {{2 * N, first}, {N, second}}; }

__global__ void tuple(int *out, int step) {
  __shared__ int longer[2 * N], shorter[N];
  int t = threadIdx.x;
  auto [one, other] = both(longer, shorter);
  one.data[t + step] = t;
  // tuple:      4-byte write past the end of 'shorter'
  // tuple-NEXT: origins.cu:[[#@LINE+1]]:
  other.data[t + step] = t;
  __syncthreads();
  out[t] = (longer[N - 1 - t] + shorter[N - 1 - t]) / 2;
}

__device__ __noinline__ void putByValue(View view, int at, int value) {
  // copied:      4-byte write past the end of 'shorter'
  // copied-NEXT: origins.cu:[[#@LINE+1]]:
  view.data[at] = value;
}

__global__ void copied(int *out, int step) {
  __shared__ int longer[2 * N], shorter[N];
  int t = threadIdx.x;
  putByValue({2 * N, longer}, t + step, t);
  putByValue({N, shorter}, t + step, t);
  __syncthreads();
  putByValue({N, out}, t, (longer[N - 1 - t] + shorter[N - 1 - t]) / 2);
}

struct Cursor {
  View &view;
  __device__ __noinline__ void skip(int count) { view.data += count; }
  // nested:      4-byte write past the end of 'shorter'
  // nested-NEXT: origins.cu:[[#@LINE+1]]:
  __device__ __noinline__ void put(int value) { *view.data = value; }
};

__global__ void nested(int *out, int step) {
  __shared__ int longer[2 * N], shorter[N];
  int t = threadIdx.x;
  View views[] = {{2 * N, longer}, {t, shorter}};
  for (View &view : views) {
    Cursor cursor{view};
    cursor.skip(t + step);
    cursor.put(t);
  }
  __syncthreads();
  out[t] = (longer[N - 1 - t] + shorter[N - 1 - t]) / 2;
}

__device__ __noinline__ void putByReference(const View &view, int at, int value) {
  // anywhere:      4-byte write past the end of 'shorter'
  // anywhere-NEXT: origins.cu:[[#@LINE+1]]:
  view.data[at] = value;
}
__device__ View parked;

// One view is on the stack, and the other in global memory.
__global__ void anywhere(int *out, int step) {
  __shared__ int shorter[N];
  int t = threadIdx.x;
  parked = {N, out};
  putByReference({N, shorter}, t + step, t);
  __syncthreads();
  putByReference(parked, t, shorter[N - 1 - t]);
}

__device__ __noinline__ int juggle(int *one, int *other, int at, int turns) {
  // juggled:      4-byte read past the end of 'shorter'
  // juggled-NEXT: origins.cu:[[#@LINE+1]]:
  return turns ? (juggle(other, one + 1, at - 1, turns - 1) ^ turns) ^ (one[0] >> 8) : one[at];
}

// Which array is which is known only at run time.
__global__ void juggled(int *out, int step) {
  __shared__ int longer[2 * N], shorter[N];
  int t = threadIdx.x;
  longer[t] = shorter[t] = t;
  __syncthreads();
  bool odd = t % 2;
  out[t] = juggle(odd ? longer : shorter, odd ? shorter : longer, N - t + step, blockDim.y + 1) ^ 3;
}

__global__ void aligned(int *out, int step) {
  __shared__ __align__(16) char raw[16 + N * sizeof(int)];
  int t = threadIdx.x, *array = (int *)((uintptr_t(raw + blockDim.y) + 15) & ~uintptr_t(15));
  // aligned:      4-byte write past the end of 'raw'
  // aligned-NEXT: origins.cu:[[#@LINE+1]]:
  array[t + step] = t;
  __syncthreads();
  out[t] = array[N - 1 - t];
}

int main(int, char **argv) {
  return runChosen(argv, {{"swapped", swapped}, {"table", table}, {"member", member}, {"captured", captured}, {"called", called}, {"recursive", recursive}, {"returned", returned}, {"aligned", aligned}, {"tuple", tuple}, {"copied", copied}, {"nested", nested}, {"anywhere", anywhere}, {"juggled", juggled}});
}
