// The words of the kernels that launches.py writes, for the GPU and for the oracle.
#pragma once

struct Arguments {
  unsigned *out;
  const int *keys, *rows, *flags;
  int n;
};

#ifdef __CUDA__
__shared__ unsigned words[512];
__shared__ unsigned short halves[512];
#define KERNEL(Name) extern "C" __global__ void Name(Arguments a)
#define THREAD __nvvm_read_ptx_sreg_tid_x()
#define BLOCK __nvvm_read_ptx_sreg_ctaid_x()
#define READ(Place) (Place)
#define WRITE(Place, Value) ((Place) = (Value))
#define SYNC __syncthreads()
#define SYNC_WARP __nvvm_bar_warp_sync(~0u)
#else
inline unsigned words[512];
inline unsigned short halves[512];
extern "C" unsigned ptx_tid_x(), ptx_ctaid_x();
void watchRead(void *Place);
unsigned watchWrite(void *Place, unsigned Value);
void watchSync(bool OfWarp);
#define KERNEL(Name) extern "C" void watched_##Name(Arguments a)
#define THREAD ptx_tid_x()
#define BLOCK ptx_ctaid_x()
#define READ(Place) (watchRead(&(Place)), (Place))
#define WRITE(Place, Value) ((Place) = watchWrite(&(Place), Value))
#define SYNC watchSync(false)
#define SYNC_WARP watchSync(true)
#endif

#define START                                        \
  int t = THREAD, block = BLOCK, n = a.n;            \
  unsigned sum = 0;                                  \
  for (int i = t; i < 512; i += 128)                 \
    WRITE(words[i], 3 * i), WRITE(halves[i], i + n); \
  SYNC
#define FINISH \
  SYNC;        \
  a.out[128 * block + t] = sum + READ(words[t ^ 5]) + READ(halves[t ^ 9])
