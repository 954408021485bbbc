// What keeps accesses at their lines counts for nothing with the inliner.
// DEFINE: %{costs} = %bare %device -O2 -w -S -o /dev/null -Rpass=inline %s 2>&1 | grep -o "'choose' inlined into '[a-z]*' with (cost=[-0-9]*"
// RUN: %stock %{costs} > %t.stock
// RUN: %clang %bounds %{costs} > %t.checked
// RUN: diff %t.stock %t.checked

__shared__ int left[64], right[64];

extern "C" __device__ void choose(int *io, int i) {
  if (io[i])
    left[i] = io[1];
  else
    io[2] = right[i];
}

extern "C" __global__ void kernel(int *io, int i) { choose(io, i); }
