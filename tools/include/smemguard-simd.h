// CUDA's SIMD intrinsics, such as __vsubss4, as arithmetic on whole words.
// Clang's own are PTX video instructions, which ptxas expands lane by lane to
// about five times the code.
#pragma clang system_header

namespace smemguard_nvcc {
/// Treats a word as this many lanes. A test answers in each lane's top bit.
template <int Count> struct Lanes {
  static constexpr unsigned Bits = 32 / Count,
                            Top = Count == 2 ? 0x80008000 : 0x80808080;

#define SMEMGUARD_WORD                                                         \
  static __host__ __device__ __attribute__((always_inline)) unsigned
  SMEMGUARD_WORD bit(unsigned Test) { return (Test & Top) >> (Bits - 1); }
  SMEMGUARD_WORD mask(unsigned Test) {
#ifdef __CUDA_ARCH__
    return __nvvm_prmt(Test, 0, Count == 2 ? 0xbb99 : 0xba98);
#else
    return bit(Test) * ((1 << Bits) - 1);
#endif
  }
  SMEMGUARD_WORD pick(unsigned Test, unsigned Lhs, unsigned Rhs) {
    return (mask(Test) & Lhs) | (~mask(Test) & Rhs);
  }
  SMEMGUARD_WORD add(unsigned Lhs, unsigned Rhs) {
    return ((Lhs & ~Top) + (Rhs & ~Top)) ^ ((Lhs ^ Rhs) & Top);
  }
  SMEMGUARD_WORD sub(unsigned Lhs, unsigned Rhs) {
    return ((Lhs | Top) - (Rhs & ~Top)) ^ (~(Lhs ^ Rhs) & Top);
  }
  SMEMGUARD_WORD ne(unsigned Lhs, unsigned Rhs) {
    return (((Lhs ^ Rhs) & ~Top) + ~Top) | (Lhs ^ Rhs);
  }
  SMEMGUARD_WORD geu(unsigned Lhs, unsigned Rhs) {
    return (Lhs & ~Rhs) | (~(Lhs ^ Rhs) & ((Lhs | Top) - (Rhs & ~Top)));
  }
  SMEMGUARD_WORD ges(unsigned Lhs, unsigned Rhs) {
    return geu(Lhs ^ Top, Rhs ^ Top);
  }
  /// A signed result whose first operand was \p Lhs.
  SMEMGUARD_WORD saturate(unsigned Result, unsigned Lhs, unsigned MayOverflow) {
    return pick(MayOverflow & (Lhs ^ Result), mask(Lhs) ^ ~Top, Result);
  }
#undef SMEMGUARD_WORD
};
} // namespace smemguard_nvcc

// Of two overloads that are otherwise equal, the one with enable_if is taken.
#define SMEMGUARD_WIDTH(Name, Count, Result)                                   \
  static __device__ __forceinline__ unsigned __v##Name##Count(                 \
      unsigned Lhs, unsigned Rhs) __attribute__((enable_if(true, ""))) {       \
    typedef smemguard_nvcc::Lanes<Count> Word;                                 \
    return Result;                                                             \
  }
#define SMEMGUARD_SIMD(Name, Result)                                           \
  SMEMGUARD_WIDTH(Name, 2, Result) SMEMGUARD_WIDTH(Name, 4, Result)
#define SMEMGUARD_TEST(Name, Test)                                             \
  SMEMGUARD_SIMD(cmp##Name, Word::mask(Test))                                  \
  SMEMGUARD_SIMD(set##Name, Word::bit(Test))
#define SMEMGUARD_ORDER(Sign)                                                  \
  SMEMGUARD_TEST(ge##Sign, Word::ge##Sign(Lhs, Rhs))                           \
  SMEMGUARD_TEST(le##Sign, Word::ge##Sign(Rhs, Lhs))                           \
  SMEMGUARD_TEST(lt##Sign, ~Word::ge##Sign(Lhs, Rhs))                          \
  SMEMGUARD_TEST(gt##Sign, ~Word::ge##Sign(Rhs, Lhs))                          \
  SMEMGUARD_SIMD(max##Sign, Word::pick(Word::ge##Sign(Lhs, Rhs), Lhs, Rhs))    \
  SMEMGUARD_SIMD(min##Sign, Word::pick(Word::ge##Sign(Lhs, Rhs), Rhs, Lhs))
SMEMGUARD_TEST(ne, Word::ne(Lhs, Rhs))
SMEMGUARD_TEST(eq, ~Word::ne(Lhs, Rhs))
SMEMGUARD_ORDER(s)
SMEMGUARD_ORDER(u)
SMEMGUARD_SIMD(addss, Word::saturate(Word::add(Lhs, Rhs), Lhs, ~(Lhs ^ Rhs)))
SMEMGUARD_SIMD(subss, Word::saturate(Word::sub(Lhs, Rhs), Lhs, Lhs ^ Rhs))
SMEMGUARD_SIMD(addus, Word::add(Lhs, Rhs) | Word::mask(~Word::geu(~Lhs, Rhs)))
SMEMGUARD_SIMD(subus, Word::sub(Lhs, Rhs) & Word::mask(Word::geu(Lhs, Rhs)))
#undef SMEMGUARD_WIDTH
#undef SMEMGUARD_SIMD
#undef SMEMGUARD_TEST
#undef SMEMGUARD_ORDER
