// A launch is blamed for its caller's values only if the host's control flow certainly gets to it with them.
// RUN: %verify -mllvm -smemguard-disable=uninit -fcxx-exceptions %s

#define KERNEL(name)                   \
  __global__ void name(int *out) {     \
    __shared__ int s[256];             \
    s[threadIdx.x] = out[threadIdx.x]; \
    __syncthreads();                   \
    *out = s[0];                       \
  }
#define REQUIRE(condition) \
  do {                     \
    if (!(condition))      \
      return;              \
  } while (0)
#define CHECK(call)            \
  do {                         \
    if ((call) != cudaSuccess) \
      exit(1);                 \
  } while (0)
#define BEYOND(name, ...)                                         \
  KERNEL(name)                                                    \
  void run_##name(int *out, int n, bool unknown) { __VA_ARGS__; } \
  void call_##name(int *out, bool unknown) { run_##name(out, 512, unknown); }

extern "C" [[noreturn]] void exit(int);
void validate(int);
static void require(bool holds) {
  if (!holds)
    throw 1;
}

// clang-format off
BEYOND(macro, REQUIRE(n <= 256); macro<<<1, n>>>(out))
BEYOND(elseIf, if (n <= 0) { return; } else if (n > 256) { return; } elseIf<<<1, n>>>(out))
BEYOND(switched, switch (n) { case 512: return; default: break; } switched<<<1, n>>>(out))
BEYOND(arms, if (n > 256) { if (unknown) throw 1; else return; } arms<<<1, n>>>(out))
BEYOND(noTrips, for (int i = 0; i < 256 / n; i++) noTrips<<<1, n>>>(out))
BEYOND(jumped, if (n > 256) goto done; jumped<<<1, n>>>(out); done:)
BEYOND(shortCut, *out = n <= 256 && (shortCut<<<1, n>>>(out), true))
BEYOND(helper, require(n <= 256); helper<<<1, n>>>(out))
BEYOND(unseen, validate(n); unseen<<<1, n>>>(out))
BEYOND(perhaps, if (unknown) perhaps<<<1, n>>>(out))

BEYOND(passes, REQUIRE(n <= 1024); passes<<<1, n>>>(out))                      // expected-warning {{past the end of 's'}}
BEYOND(rejoins, if (unknown) *out = 0; rejoins<<<1, n>>>(out))                 // expected-warning {{past the end of 's'}}
BEYOND(fallsIn, switch (n) { case 512: *out = 0; case 1: fallsIn<<<1, n>>>(out); }) // expected-warning {{past the end of 's'}}
BEYOND(looped, for (int i = 0; i < 1024 / n; i++) looped<<<1, n>>>(out))       // expected-warning {{past the end of 's'}}
BEYOND(checked, CHECK(cudaDeviceSynchronize()); checked<<<1, n>>>(out))        // expected-warning {{past the end of 's'}}
// clang-format on

KERNEL(overridden)
struct Base {
  virtual void run(int *out, int n) { overridden<<<1, n>>>(out); }
};
void throughBase(Base &object, int *out) { object.run(out, 512); }

// An opt-in counts only if it can run, and can do so first.
template <int Tag>
__global__ void large(int *out) {
  extern __shared__ int pool[];
  *out = pool[0];
}
#define OPT_IN(tag) cudaFuncSetAttribute((const void *)large<tag>, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536)
static void prepare(bool big) {
  if (big)
    OPT_IN(3);
}
void optIns(int *out, bool unknown) {
  if (unknown)
    OPT_IN(0);
  large<0><<<1, 1, 65536>>>(out);
  if (sizeof(int) == 8)
    OPT_IN(1);
  large<1><<<1, 1, 65536>>>(out); // expected-warning {{without opting in}}
  large<2><<<1, 1, 65536>>>(out); // expected-warning {{without opting in}}
  OPT_IN(2);
  prepare(false);
  large<3><<<1, 1, 65536>>>(out); // expected-warning {{without opting in}}
}
