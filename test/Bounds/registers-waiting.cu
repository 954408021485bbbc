// A kernel whose blocks may wait for each other is held to the registers of a full multiprocessor.
// RUN: for level in 0 2; do %checked -O$level %s -o %t.$level.ptx && FileCheck %s < %t.$level.ptx || exit 1; done
// RUN: FileCheck %s --check-prefix=ALONE < %t.2.ptx
// RUN: FileCheck %s --check-prefix=RECORD < %t.2.ptx
// RECORD-DAG: __smemguard_cooperative_spins[4] = {1};
// RECORD-DAG: __smemguard_cooperative_clustered[4] = {3};
// RECORD-DAG: __smemguard_cooperative_gridSync[4];
// RECORD-DAG: __smemguard_cooperative_heavy[4];

// Another unit's function may wait too.
// RUN: %checked -O2 -fgpu-rdc -DLINKED %s -o - | FileCheck %s --check-prefix=LINKED
// LINKED: __smemguard_cooperative_callsOut[4];

#include "../Inputs/chase.h"

#define KERNEL(name, ...)                                  \
  extern "C" __global__ void name(int *data, int rounds) { \
    chase<8>(data, rounds);                                \
    volatile int *flags = data;                            \
    __VA_ARGS__;                                           \
  }

__device__ __attribute__((noinline)) int acquire(int *from) {
  int value;
  asm volatile("ld.acquire.gpu.b32 %0, [%1];" : "=r"(value) : "l"(from));
  return value;
}

// CHECK-COUNT-9: .maxnreg 32
// CHECK:         .entry __smemguard_roomy_
KERNEL(gridSync, asm("mov.u32 %0, %%envreg2;" : "=r"(*data)))
KERNEL(spins, while (*flags != gridDim.x))
KERNEL(addsZero, while (atomicAdd(data, 0) != gridDim.x))
KERNEL(compares, while (__nvvm_atom_cas_gen_i(data, rounds, 0) != rounds))
KERNEL(calls, while (acquire(data + blockIdx.y) != gridDim.x))
KERNEL(scans, for (int sum = 0; sum != rounds;) for (unsigned n = sum = 0; n < gridDim.x; n++) sum += flags[n])
KERNEL(inPtx, asm volatile("{ .reg .b32 v; .reg .pred p; W: ld.volatile.b32 v, [%0]; setp.eq.b32 p, v, 0; @p bra W; }" ::"l"(data)))
KERNEL(clustered, while (*flags != __nvvm_read_ptx_sreg_nclusterid_x()))
// Only its launch shows it.
KERNEL(launched)
extern "C" void cudaLaunchCooperativeKernel(void *);
void launch() { cudaLaunchCooperativeKernel((void *)launched); }

KERNEL(heavy, chase<100>(data, rounds); while (*flags))

// ALONE-LABEL: .entry sums(
// ALONE-NOT:   .maxnreg
// ALONE:       .entry __smemguard_roomy_gridSync(
KERNEL(sums, for (int n = 1; n < rounds; n++) *data += flags[n])
KERNEL(once, data[1] = *flags)
KERNEL(takesWork, for (int n; (n = atomicAdd(data, 1)) < rounds;) data[n] = 0)
KERNEL(retries, for (int old = 0, seen; (seen = __nvvm_atom_cas_gen_i(data, old, old * 3)) != old;) old = seen)
KERNEL(inBlock, while (*(volatile int *)next))
KERNEL(forBlock, for (int seen = 0; !seen;) asm volatile("ld.acquire.cta.b32 %0, [%1];" : "=r"(seen) : "l"(data)))
void launchPlainly() { once<<<1, 1>>>(nullptr, 0); }

#ifdef LINKED
__device__ void elsewhere();
KERNEL(callsOut, elsewhere())
#endif
