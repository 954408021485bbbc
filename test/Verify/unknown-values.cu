// A value that may have changed out of sight is not held against an access.
// RUN: %verify %s
// RUN: %verify -O1 %s

__device__ void elsewhere(int *);
__device__ void elsewhere();
__device__ int *saved;
__device__ void clear(int &i) { i = 0; }
__device__ void leave() { asm volatile("exit;"); }
extern "C" __device__ void fail() __attribute__((noreturn));

#define KERNEL(name, ...)                 \
  __global__ void name(int *out, int n) { \
    __shared__ int s[8];                  \
    int i = 100;                          \
    __VA_ARGS__;                          \
    *out = s[i];                          \
  }

KERNEL(unchanged, if (n) out[1] = i; elsewhere()) // expected-warning {{past the end}}
KERNEL(afterAssert, if (!n) fail())               // expected-warning {{past the end}}
KERNEL(inArm, if (n) i = 0)
KERNEL(inLoop, while (n--) i--)
KERNEL(inSwitch, switch (n) { case 3: i = 1; })
KERNEL(byCallee, if (n) clear(i))
KERNEL(byStranger, elsewhere(&i))
KERNEL(bySavedPointer, saved = &i; i = 100; elsewhere())
KERNEL(byPointerInArm, int *p = &i; if (n) *p = 0)
KERNEL(byChosenPointer, int j; int *p = n ? &i : &j; i = 100; *p = 0)
KERNEL(byPointerSetInArm, int j, *p = &j; if (n) p = &i; i = 100; *p = 0)
KERNEL(byIndexedPointer, int j; int *p[2] = {&i, &j}; *p[n] = 0)
KERNEL(byLambda, auto f = [&] { i = 0; }; if (n) f())
KERNEL(byInteger, size_t a = (size_t)&i; *(int *)a = 0)
KERNEL(byByte, *(char *)&i = 0)
KERNEL(byAtomic, atomicAdd(&i, -100))
KERNEL(byAssembly, asm("mov.u32 %0, 0;" : "+r"(i)))
KERNEL(byCopy, __builtin_memcpy(&i, out, n))
KERNEL(byGlobalCopy, __builtin_memcpy(&i, out, 4))
KERNEL(afterReturn, if (i > n) return)
KERNEL(afterExit, if (i > n) leave())
