// Pointers that may be views of the same data are not held apart.
// RUN: for level in 0 2; do %checked -mllvm -smemguard-parts -O$level -Rpass-analysis=smemguard %s -o /dev/null 2>&1 | \
// RUN:   grep 'is a part' | FileCheck %s --implicit-check-not='is a part' || exit 1; done

extern __shared__ float pool[];
#define KERNEL(name) __global__ void name(float *out, int n, int radius)
#define t int(threadIdx.x)
#define EACH(i, end) for (int i = t; i < (end); i += blockDim.x)

// The near miss of all that follow.
KERNEL(apart) {
  // CHECK: :[[#@LINE+1]]:{{.*}} 'a' is a part
  float *a = pool, *b = pool + n;
  a[t] = out[t], b[t] = out[n + t];
  __syncthreads();
  out[t] = a[t ^ 1] + b[t ^ 1];
}

KERNEL(centreReadsHalo) {
  float *tile = pool, *centre = pool + radius;
  tile[t] = out[t], centre[t] = out[t + radius];
  __syncthreads();
  for (int k = -radius; k <= radius; ++k)
    out[t] += centre[t + k] * tile[t];
}

KERNEL(haloUnderGuard) {
  float *tile = pool, *centre = pool + radius;
  tile[t] = out[t], centre[t] = out[t + radius];
  __syncthreads();
  if (int at = blockIdx.x * blockDim.x + t; at > 0 && at < n)
    out[at] = centre[t - 1] * tile[t];
}

KERNEL(tileReadsCentre) {
  float *tile = pool, *centre = pool + radius;
  centre[t] = out[t + radius];
  if (t < radius)
    tile[t] = out[t], centre[n + t] = out[n + t];
  __syncthreads();
  for (int k = 0; k < n; ++k)
    out[t] += tile[t + k] * centre[t];
}

KERNEL(relaxesInPlace) {
  float *tile = pool, *centre = pool + 1;
  EACH(i, n + 2)
  tile[i] = out[i];
  for (int step = 0; step < 2; ++step) {
    __syncthreads();
    float mean = tile[t] + tile[t + 2];
    __syncthreads();
    centre[t] = mean;
  }
  out[t] = centre[t];
}

KERNEL(growsDownFromEnd) {
  float *begin = pool, *end = pool + n;
  begin[t] = out[t], end[-1 - t] = out[n + t];
  __syncthreads();
  for (float *p = begin; p < end; ++p)
    out[t] += *p * end[-1];
}

KERNEL(rowOfEachThread) {
  float *all = pool, *row = pool + (t + 1) * n;
  all[t] = out[t], row[0] = out[n + t];
  __syncthreads();
  out[t] = all[t * n] + row[1];
}

KERNEL(rowOfEachStep) {
  float *matrix = pool;
  EACH(i, n * n)
  matrix[i] = out[i];
  for (int k = 1; k < n; ++k) {
    float *pivot = matrix + k * n;
    pivot[t] = k;
    __syncthreads();
    out[t] += matrix[t * n + k] * pivot[t ^ 1];
  }
}

KERNEL(loadsBothAtOnce) {
  float *lower = pool, *upper = pool + n;
  EACH(i, 2 * n)
  lower[i] = out[i];
  __syncthreads();
  upper[t] += lower[t];
  __syncthreads();
  out[t] = upper[t ^ 1];
}

KERNEL(reusedLater) {
  float *input = pool, *scratch = pool + n;
  EACH(i, 2 * n)
  input[i] = out[i];
  __syncthreads();
  float x = input[2 * t + 1];
  __syncthreads();
  scratch[t] = x;
  __syncthreads();
  out[t] = scratch[t ^ 1];
}

KERNEL(eitherLayout) {
  float *a = pool, *b = pool + n;
  if (radius) {
    EACH(i, 2 * n)
    a[i] = out[i];
    __syncthreads();
    out[t] = a[2 * t];
  } else {
    b[t] = out[t];
    __syncthreads();
    out[t] = b[t ^ 1];
  }
}

KERNEL(interleaved) {
  float *re = pool, *im = pool + 1;
  re[2 * t] = out[t], im[2 * t] = out[n + t];
  __syncthreads();
  out[t] = re[2 * (t ^ 1)] * im[2 * (t ^ 1)];
}

KERNEL(stagesHoldBoth) {
  float *a = pool, *b = pool + 256;
  for (int k = 0, stage = 0; k < n; ++k, stage ^= 512) {
    a[stage + t] = out[k], b[stage + t] = out[t];
    __syncthreads();
    out[t] += a[stage + (t ^ 1)] * b[stage + (t ^ 1)];
  }
}

KERNEL(stagesOfAnySize) {
  float *a = pool, *b = pool + n;
  for (int k = 0; k < n; ++k) {
    a[k % 2 * radius + t] = out[k], b[k % 2 * radius + t] = out[t];
    __syncthreads();
    out[t] += a[k % 2 * radius + (t ^ 1)] * b[k % 2 * radius + (t ^ 1)];
  }
}

KERNEL(firstNameReachesBoth) {
  float *even = pool, *odd = pool + n;
  even[t] = out[t], odd[t] = out[n + t];
  __syncthreads();
  out[t] = even[(t & 1) * n] + odd[t ^ 1];
}

KERNEL(setBelowItsData) {
  float *a = pool, *others = pool + n - 32;
  EACH(i, n)
  a[i] = out[i];
  if (t >= 32)
    others[t] = out[t];
  __syncthreads();
  out[t] = a[t] + others[t | 32];
}

KERNEL(setBelowItsDataAfterPadding) {
  float *a = pool, *others = pool + n + 64 - 32;
  EACH(i, n + 64)
  a[i] = out[i];
  if (t >= 32)
    others[t] = out[t];
  __syncthreads();
  out[t] = a[t] + others[t % 32 + 32];
}

template <class T>
__device__ T *smemguard_part(T *start, size_t bytes) { return start; }

KERNEL(denied) {
  float *all = smemguard_part(pool, 0), *upper = pool + n;
  all[t] = out[t], upper[t] = out[n + t];
  __syncthreads();
  out[t] = all[2 * t] + upper[t];
}

KERNEL(deniedAbove) {
  float *all = pool, *upper = smemguard_part(pool + n, 0);
  all[t] = out[t], upper[t] = out[n + t];
  __syncthreads();
  out[t] = all[2 * t] + upper[t];
}
