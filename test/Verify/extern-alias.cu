// Two unsized externs are named when each is expected to keep its own values.
// RUN: %verify %s

#define KERNEL(name, A, B, ...)                      \
  __global__ void name(int *out, int n, bool mode) { \
    extern __shared__ A name##A_[];                  \
    extern __shared__ B name##B_[];                  \
    auto *a = name##A_;                              \
    auto *b = name##B_;                              \
    int t = threadIdx.x;                             \
    __VA_ARGS__;                                     \
  }
#define SYNC __syncthreads()

KERNEL(same, int, int, a[t] = 1; b[t] = 2; SYNC; *out = a[n - t] + b[n - t])                                                          // expected-warning {{'sameB_' and 'sameA_' start at the same address, but 'same' uses them as separate arrays}}
KERNEL(types, int, double, a[t] = 1; b[t] = 2; SYNC; *out = a[t] + b[t])                                                              // expected-warning {{separate arrays}}
KERNEL(guarded, int, float, if (t < n) a[t] = 1, b[t] = 2; SYNC; if (t < n) *out = a[t] + b[t])                                       // expected-warning {{separate arrays}}
KERNEL(loops, int, int, for (int i = t; i < n; i += 32) a[i] = 1; for (int i = t; i < n; i += 32) b[i] = 2; SYNC; *out = a[t] * b[t]) // expected-warning {{separate arrays}}
KERNEL(later, int, int, a[t] = 1; SYNC; b[t] = a[t + 1]; SYNC; *out = a[t] + b[t])                                                    // expected-warning {{separate arrays}}

KERNEL(split, int, float, a[t] = 1; b[64 + t] = 2; SYNC; *out = a[t] + b[64 + t])
KERNEL(splitAtRunTime, int, double, a[t] = 1; b[n + t] = 2; SYNC; *out = a[t] + b[n + t])
KERNEL(turns, int, int, a[t] = 1; SYNC; *out = a[t + 1]; SYNC; b[t] = 2; SYNC; *out += b[t + 1])
KERNEL(rounds, int, int, for (int i = 0; i < 3; i++) { a[t] = 1; SYNC; *out += a[t + 1]; SYNC; b[t] = 2; SYNC; *out += b[t + 1]; SYNC; })
KERNEL(partReused, int, int, a[t] = a[64 + t] = 1; SYNC; b[t] = 2; SYNC; *out = a[64 + t] + b[t])
KERNEL(view, long, int, a[t] = 0; SYNC; b[t] = 2; SYNC; *out = a[t] + b[t])
KERNEL(modes, int, float, if (mode) a[t] = 1; if (!mode) b[t] = 2; SYNC; *out = a[t] + b[t])
