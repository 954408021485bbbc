// Accesses at constant distances share one branch, and unrelated ones are each tested.
// RUN: %checked -O2 %s -o %t && FileCheck %s < %t
// RUN: sed -n '/entry near/,/End function/p' %t | grep bra | count 1

extern __shared__ int a[];

// CHECK-LABEL:   .entry near(
// CHECK:         @%p{{[0-9]+}} bra
// CHECK-COUNT-4: ld.shared
extern "C" __global__ void near(int *data) {
  int i = data[0];
  data[1] = a[i - 1] + a[i] + a[i + 1] + a[i + 32];
}

// CHECK-LABEL: .entry apart(
// CHECK:       @%p{{[0-9]+}} bra
// CHECK:       st.shared
// CHECK:       @%p{{[0-9]+}} bra
// CHECK:       ld.shared
extern "C" __global__ void apart(int *data) {
  int i = data[0];
  a[i] = 1;
  __syncthreads();
  data[1] = a[data[2]];
}

// The second store may not run, so the first one's test cannot stand for it.
// CHECK-LABEL: .entry conditional(
// CHECK:       setp.{{ge|gt|lt|le}}
// CHECK:       st.shared{{.*}}, 1;
// CHECK:       setp.{{ge|gt|lt|le}}
// CHECK:       st.shared{{.*}}, 2;
extern "C" __global__ void conditional(int *data) {
  int i = data[0];
  a[i] = 1;
  if (data[1])
    a[i + 32] = 2;
}
