// A count that stops at a limit bounds its list, and the entry test asks for the list's exact size.
// RUN: %checked -O2 -Rpass=smemguard -Rpass-analysis=smemguard %s -o /dev/null 2>&1 | FileCheck %s
// RUN: %checked -O2 -Rpass=smemguard -DNEVER_FULL %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=TESTED
// RUN: %checked -O2 -Rpass=smemguard -DONE_MORE %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=TESTED

// CHECK-NOT: in place
// CHECK:     the entry test is 1 <= keep <= 16384 and dynamic bytes >= 4 * {{keep \* blockDim.x|blockDim.x \* keep}} [
// TESTED:    store of 'lists' is checked in place
__global__ void smallest(const int *in, int n, int keep) {
  extern __shared__ int lists[];
  int *list = lists + threadIdx.x * keep, count = 0;
  for (int i = 0; i < n; ++i) {
#ifdef NEVER_FULL
    int at = in[i] < keep ? count++ : count - 1;
#elif defined(ONE_MORE)
    int at = count <= keep ? count++ : count - 1;
#else
    int at = count < keep ? count++ : count - 1;
#endif
    for (; at && list[at - 1] > in[i]; --at)
      list[at] = list[at - 1];
    list[at] = in[i];
  }
}
