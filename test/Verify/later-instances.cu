// However many instances of a template come before it, one whose own constants are wrong is named.
// RUN: %verify %s

template <int N>
__global__ void fixed(int *out) {
  __shared__ int cells[8]; // expected-note {{'cells'}}
  int at = N;
  cells[at] = 1; // expected-warning {{past the end of 'cells'}}
  *out = cells[*out];
}

template <int N>
__global__ void dynamic(int *out) {
  extern __shared__ int pool[];
  pool[N] = 1;
}

void launch(int *out) {
  fixed<0><<<1, 1>>>(out), fixed<1><<<1, 1>>>(out), fixed<2><<<1, 1>>>(out), fixed<7><<<1, 1>>>(out), fixed<8><<<1, 1>>>(out);
  dynamic<0><<<1, 1, 32>>>(out), dynamic<1><<<1, 1, 32>>>(out), dynamic<2><<<1, 1, 32>>>(out), dynamic<7><<<1, 1, 32>>>(out);
  dynamic<8><<<1, 1, 32>>>(out); // expected-warning {{too little}} expected-note {{36}}
}
