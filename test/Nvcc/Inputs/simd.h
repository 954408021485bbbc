// Holds the SIMD intrinsics against their definitions, lane by lane.

template <class Lane, class Definition>
__device__ bool agrees(unsigned got, unsigned a, unsigned b, Definition wanted) {
  for (unsigned shift = 0; shift != 32; shift += 8 * sizeof(Lane))
    if (Lane(got >> shift) != Lane(wanted(Lane(a >> shift), Lane(b >> shift))))
      return false;
  return true;
}

#define WIDTH(Name, Lane, Result)                                                                              \
  right &= agrees<Lane>(Name(a, b), a, b, [](int x, int y) {                                                   \
    [[maybe_unused]] auto clamp = [](int v) {                                                                  \
      int low = (Lane) - 1 < 0 ? -(1 << (8 * sizeof(Lane) - 1)) : 0, high = low + (1 << 8 * sizeof(Lane)) - 1; \
      return v < low ? low : (v > high ? high : v);                                                            \
    };                                                                                                         \
    return Result;                                                                                             \
  });
#define BOTH(Name, Sign, Result) WIDTH(__v##Name##2, Sign short, Result) WIDTH(__v##Name##4, Sign char, Result)
#define TEST(Name, Sign, Test) BOTH(cmp##Name, Sign, -(Test)) BOTH(set##Name, Sign, Test)
#define SIGN(S, Sign)                 \
  TEST(ge##S, Sign, x >= y)           \
  TEST(gt##S, Sign, x > y)            \
  TEST(le##S, Sign, x <= y)           \
  TEST(lt##S, Sign, x < y)            \
  BOTH(max##S, Sign, x > y ? x : y)   \
  BOTH(min##S, Sign, x > y ? y : x)   \
  BOTH(add##S##s, Sign, clamp(x + y)) \
  BOTH(sub##S##s, Sign, clamp(x - y))

/// Over 65,536 values of \p n, the top and bottom lanes see every pair of bytes.
__device__ bool isRight(unsigned n) {
  unsigned noise = n * 2654435761u, low = n & 255, high = n >> 8;
  unsigned a = low * 0x01000001 | (noise & 0xffff00), b = high * 0x01000001 | ((n % 3 ? noise >> 8 : noise) & 0xffff00);
  bool right = true;
  TEST(eq, unsigned, x == y)
  TEST(ne, unsigned, x != y)
  SIGN(s, signed)
  SIGN(u, unsigned)
  return right;
}
