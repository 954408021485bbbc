// An address keeps its array through structs and calls with no inlining, and loses it where unseen code may change it.
// RUN: for level in 0 2; do %verdicts -O$level %s || exit 1; done
// The helper stands once, however many calls there are.
// RUN: %checked -O2 %s -o - | grep -c "= *0x5eed\|, 24301" | grep -x "[12]"

#define CALLED inline __device__ __attribute__((noinline))

struct View {
  int *data, count;
};

CALLED void byValue(View view, int at) { view.data[at] = 0x5eed; }       // expected-remark {{store of 'first' or 'second' is checked in place}}
CALLED void byReference(const View &view, int at) { view.data[at] = 1; } // expected-remark {{store of 'second' is checked in place}}
CALLED View make(int *data) { return {data, 64}; }

struct Window {
  unsigned address;
  int step;
  // expected-remark@+1 {{store of 'first' is checked in place}}
  CALLED void put() const { asm volatile("st.shared.u32 [%0], 1;" ::"r"(address + step * 4)); }
};

__device__ View *volatile published;
CALLED void afterEscape(const View &view, int at) { view.data[at] = 1; } // expected-remark-re 1+ {{{{load|store}} of {{.*}}memory of unknown origin is checked in place}}

#define TEN(x) x x x x x x x x x x

__global__ void kernel(int at) {
  __shared__ int first[64], second[64];
  TEN(TEN(byValue({first, at}, at++);))
  byValue({second, 64}, at);
  byReference({second, at}, at);
  make(first).data[at] = 1; // expected-remark {{store of 'first' is checked in place}}
  Window{unsigned(__cvta_generic_to_shared(first)), at}.put();
}

__global__ void escaping(int at) {
  __shared__ int third[64];
  View view{third, at};
  published = &view;
  afterEscape(view, at);
}
