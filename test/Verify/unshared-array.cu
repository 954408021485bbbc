// A per-thread array is named when a thread reads, past a barrier, what only another wrote.
// RUN: %verify %s
// RUN: %verify -O2 %s

__device__ void elsewhere(int *);

#define KERNEL(name, ...)                 \
  __global__ void name(int *out, int n) { \
    int a[64], t = threadIdx.x;           \
    __VA_ARGS__;                          \
  }
#define SYNC __syncthreads()

KERNEL(reversed, a[t] = t; SYNC; out[t] = a[63 - t])                                  // expected-warning {{each thread has its own copy of 'a'}}
KERNEL(guarded, if (t < n) a[t] = t; SYNC; if (t < n) out[t] = a[t + 1])              // expected-warning {{own copy}}
KERNEL(gathered, a[t] = t; SYNC; if (!t) for (int i = 0; i < 64; i++) *out += a[i])   // expected-warning {{own copy}}
KERNEL(broadcast, if (!t) for (int i = 0; i < 64; i++) a[i] = i; SYNC; out[t] = a[t]) // expected-warning {{own copy}}

KERNEL(ownElement, a[t] = t; SYNC; out[t] = a[t])
KERNEL(filled, for (int i = 0; i < 64; i++) a[i] = i; SYNC; out[t] = a[63 - t])
KERNEL(filledAtRunTime, for (int i = 0; i < n; i++) a[i] = i; SYNC; out[t] = a[t + 5])
KERNEL(filledInEitherArm, if (t < n) a[t] = 1; else a[t + 1] = 2; SYNC; out[t] = a[t + 1])
KERNEL(filledElsewhere, elsewhere(a); SYNC; out[t] = a[t])
KERNEL(partialTile, for (int i = 0; i < 4; i++) if (t + i < 3) a[i] = i; SYNC; for (int i = 0; i < 4; i++) out[i] = a[i])
