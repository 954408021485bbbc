// A kernel that cannot reach shared memory compiles to the stock PTX, though it shares helpers with one that does.
// DEFINE: %{body} = sed -n '/entry plain(/,/^}/p' | sed -E 's/(BB|depot|callseq )[0-9]+/\1/; s|//.*||'
// RUN: for flags in -O0 -O1 -O3 "-O3 -mllvm -smemguard-bounds=strict" "-O2 -mllvm -smemguard-recover"; do \
// RUN:   %stock %bare %device -S ${flags%%%% *} %s -o - | %{body} > %t.stock && \
// RUN:   %clang %bare %device -S $([[ $flags = *=* ]] || echo %bounds) $flags %s -o - | tee %t.ptx | %{body} | diff %t.stock - && \
// RUN:   grep -q st %t.stock && grep -q __smemguard_report %t.ptx || exit 1; done

struct Rows {
  float *in, *out;
  unsigned long count;
};

// Without the plugin the two arms become one store.
__device__ inline void choose(Rows rows, unsigned long at, bool odd) {
  if (odd)
    rows.out[at] = rows.in[at * rows.count];
  else
    rows.out[at + 1] = 0;
}

__device__ __attribute__((noinline)) float fetch(const float *from, int at) { return from[at]; }

extern "C" __global__ void plain(Rows rows, int at) {
  choose(rows, threadIdx.x, at);
  rows.out[1] = fetch(rows.in, at);
}

extern "C" __global__ void other(Rows rows, int at) {
  __shared__ float tile[64];
  choose({rows.in, tile, 1}, threadIdx.x, at);
  __syncthreads();
  *rows.out = fetch(tile, at);
}
