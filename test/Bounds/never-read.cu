// An array that is only written takes no room, as without checks, yet its writes are checked.
// RUN: %clang %bare %device %bounds -O2 -w -mllvm -smemguard-limit-registers=none -S %s -o - | FileCheck %s --implicit-check-not=.shared

// CHECK-LABEL: .entry unread
// CHECK: call.uni __smemguard_report
extern "C" __global__ void unread(int i) {
  __shared__ int lost[32];
  lost[i] = 1;
}

// CHECK-LABEL: .entry read
// CHECK-DAG: .shared {{.*}}kept[128]
// CHECK-DAG: st.shared
// CHECK-DAG: ld.shared
extern "C" __global__ void read(int i, int *out) {
  __shared__ int kept[32];
  kept[i] = 1;
  __syncthreads();
  *out = kept[0];
}
