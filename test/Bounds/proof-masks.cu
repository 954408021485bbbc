// An index that arithmetic keeps in range is proved, and one that can be one larger is not.
// RUN: %verdicts -O2 %s

__shared__ int a[64];

__global__ void mask(unsigned *i) { a[*i & 63] = 1; }                     // expected-remark {{store of 'a' is proved safe}}
__global__ void wideMask(unsigned *i) { a[*i & 64] = 1; }                 // expected-remark {{store of 'a' is checked in place}}
__global__ void rest(unsigned *i) { a[*i % 63 + 1] = 1; }                 // expected-remark {{is proved safe}}
__global__ void wideRest(unsigned *i) { a[*i % 65] = 1; }                 // expected-remark {{is checked in place}}
__global__ void signedRest(int *i) { a[*i % 64] = 1; }                    // expected-remark {{is checked in place}}
__global__ void shift(unsigned *i) { a[*i >> 26] = 1; }                   // expected-remark {{is proved safe}}
__global__ void shortShift(unsigned *i) { a[*i >> 25] = 1; }              // expected-remark {{is checked in place}}
__global__ void byte(unsigned char *i) { a[*i / 4] = 1; }                 // expected-remark {{is proved safe}}
__global__ void signedByte(signed char *i) { a[*i / 4] = 1; }             // expected-remark {{is checked in place}}
__global__ void swizzle(unsigned *i) { a[(i[0] & 63) ^ (i[1] & 7)] = 1; } // expected-remark {{is proved safe}}
__global__ void sum(unsigned *i) { a[(i[0] & 63) + (i[1] & 1)] = 1; }     // expected-remark {{is checked in place}}
__global__ void clamp(unsigned *i) { a[*i < 63 ? *i : 63] = 1; }          // expected-remark {{is proved safe}}
__global__ void lateClamp(unsigned *i) { a[*i < 64 ? *i : 64] = 1; }      // expected-remark {{is checked in place}}

// The last byte counts, not the first.
__shared__ __align__(8) char bytes[60];
__global__ void fits(unsigned *i) { ((long *)bytes)[*i % 7] = 1; }      // expected-remark {{is proved safe}}
__global__ void straddles(unsigned *i) { ((long *)bytes)[*i % 8] = 1; } // expected-remark {{is checked in place}}
// In range is not enough.
__global__ void misaligned(unsigned *i) {
  long *word = (long *)(bytes + *i % 8 * 4);
  *word = 1; // expected-remark {{is checked in place}}
}

__global__ void read(int *i) { *i = a[*i & 63] + bytes[*i & 31]; } // expected-remark 2 {{is proved safe}}
