// Strict checks add a test for each subscript of a row or member, and none for a flat pointer.
// RUN: for level in 0 2; do \
// RUN:   %clang %bare %device %bounds=strict -O$level -S -Xclang -verify=expected,strict -Rpass=smemguard %s -o /dev/null && \
// RUN:   %verdicts -O$level %s || exit 1; done

struct Pair {
  int first[8], second[8];
};
__shared__ int tile[4][8];
__shared__ Pair pair;

// Each of these stays inside its variable.
__global__ void row(unsigned *i) {
  tile[1][*i % 9] = 1; // expected-remark {{store of 'tile' is proved safe}} strict-remark {{subscript of 'tile' is checked in place}}
}
__global__ void withinRow(unsigned *i) {
  tile[1][*i % 8] = 1; // expected-remark {{store of 'tile' is proved safe}} strict-remark {{subscript of 'tile' is proved safe}}
}
__global__ void member(unsigned *i) {
  pair.first[*i % 9] = 1; // expected-remark {{store of 'pair' is proved safe}} strict-remark {{subscript of 'pair' is checked in place}}
}
__global__ void flat(unsigned *i) {
  int *cells = &tile[0][0];
  cells[*i % 32] = 1; // expected-remark {{store of 'tile' is proved safe}}
}
__global__ void flatAtOnce(unsigned *i) {
  (&tile[0][0])[*i % 32] = 1; // expected-remark {{store of 'tile' is proved safe}}
}

__global__ void read(int *i) { *i = tile[1][1] + pair.first[1]; } // expected-remark 2 {{is proved safe}}
