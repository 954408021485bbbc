// In a function, a shared variable's default constructor is skipped, as under nvcc. Any other initialiser is an error.
// RUN: %clang %bare %device -Werror -O1 -S %s -o - | FileCheck %s --implicit-check-not=12345 --implicit-check-not=st.shared
// RUN: %clang %bare --cuda-host-only -Werror -c %s -o %t.o
// RUN: %clang %bare %device -O1 %bounds -Rpass=smemguard -S %s -o %t 2>&1 | FileCheck %s --check-prefix=NAMED
// RUN: not %clang %bare %device -DBAD -S %s -o %t 2>&1 | grep -c 'error: initialization is not supported' | grep -x 2

struct alignas(16) Counter {
  int n = 12345;
};

// CHECK: .shared .align 16 .b8 {{.*}}counters[64];
// CHECK: atom.shared.add
// NAMED: atomic of 'counters' is checked
__global__ void plain(int *out) {
  __shared__ Counter counters[4];
  *out = atomicAdd(&counters[*out].n, 1);
}

// NAMED: atomic of 'one' is proved
template <class T>
__global__ void generic(int *out) {
  __shared__ T one;
  *out = [&] { return atomicAdd(&one.n, 1); }();
}
template __global__ void generic<Counter>(int *);

// An empty constructor need not be marked for the device, and alignas may follow __shared__.
// CHECK: .shared .align 64 .b8 {{.*}}boxes[32];
template <class T>
struct Box {
  Box() {}
  ~Box() {}
  T value;
};
__global__ void boxed(int *out) {
  __shared__ alignas(64) Box<int> boxes[8];
  extern __shared__ alignas(32) int pool[];
  extern __shared__ int alignas(32) pool[];
  *out = atomicAdd(&boxes[*out].value, 1) + atomicAdd(pool, 1);
}

// One that has a member to destroy stays the host's.
struct Stream {
  ~Stream();
};
template struct Box<Stream>;

#ifdef BAD
__global__ void bad() {
  __shared__ int number = 1;
  __shared__ Counter given{2};
}
#endif
