// An index that is out of range whenever it is reached needs no launch.
// RUN: %verify %s
// RUN: %verify -O2 -g %s

__global__ void constant(int *out, int n) {
  __shared__ int s[32];
  int *p = s;
  p[31] = 0;
  p[32] = 0; // expected-warning {{4-byte write past the end of 's': bytes 128..131 (element 32) of 128 bytes (32 elements of 'int')}}
  // expected-note@-4 {{give 's' at least 132 bytes (33 elements of 'int')}}
  if (n > 3)
    *out = p[-1]; // expected-warning {{4-byte read before the start of 's': bytes -4..-1 (element -1)}}
}

__global__ void loops(int *out, int n) {
  __shared__ int s[32];
  for (int round = 0; round < n; round++) {
    for (int i = 0; i < 32; i++)
      s[i] = 0;
    for (int i = 0; i <= 32; i++)
      *out += s[i]; // expected-warning {{past the end of 's'}}
  }
  for (int i = 0; i < 64; i++)
    if (i < n)
      s[i] = 1;
  for (int i = 0; i < 64; i++) {
    if (out[i] == 0)
      break;
    s[i] = 2;
  }
  int *p = s;
  for (int i = 0; i < 8; i++, p++)
    if (out[i])
      p[-1] = 3;
}

__device__ void put(int *p, int i) {
  p[i] = 1; // expected-warning {{past the end of 'small'}}
}
__global__ void helper(int *out) {
  __shared__ int large[64], small[8];
  put(large, 8);
  put(small, 8);            // expected-note {{called from here}}
  atomicAdd(large + 64, 1); // expected-warning {{4-byte update past the end of 'large'}}
  *out = large[0] + small[0];
}

__global__ void firstThread(int *out) {
  __shared__ int s[64];
  int t = threadIdx.x;
  out[0] = t > 0 ? s[t - 1] : 0;
  out[1] = s[t - 1]; // expected-warning {{before the start of 's'}}
}

struct Tile {
  int *cells;
  __device__ int &at(int i) const { return cells[i]; }
};
__device__ Tile makeTile(int *cells) { return {cells}; }
__global__ void throughObjects(int *out) {
  __shared__ int s[8];
  Tile tile = makeTile(s);
  auto set = [&](int i) {
    tile.at(i) = 1; // expected-warning {{(element 8)}}
  };
  set(7);
  set(8);
  __builtin_memcpy(out, s, 32);
  __builtin_memcpy(out, s + 1, 32); // expected-warning {{32-byte read past the end}}
}

__global__ void afterLongLoop(int *out) {
  __shared__ int s[8];
  for (int i = 0; i < 1000000000; i++)
    s[i & 7] += i;
  int last = 8;
  *out = s[last]; // expected-warning {{past the end of 's'}}
}
