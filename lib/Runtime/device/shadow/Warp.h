//===- Warp.h - What the shadow runtime asks of the GPU ---------*- C++ -*-===//

#ifndef SMEMGUARD_RUNTIME_DEVICE_SHADOW_WARP_H
#define SMEMGUARD_RUNTIME_DEVICE_SHADOW_WARP_H

#include "../Gpu.h"

namespace smemguard::gpu {

inline uint32_t threadNumber() {
  return (__nvvm_read_ptx_sreg_tid_z() * __nvvm_read_ptx_sreg_ntid_y() +
          __nvvm_read_ptx_sreg_tid_y()) *
             __nvvm_read_ptx_sreg_ntid_x() +
         __nvvm_read_ptx_sreg_tid_x();
}
inline uint32_t threadCount() {
  return __nvvm_read_ptx_sreg_ntid_x() * __nvvm_read_ptx_sreg_ntid_y() *
         __nvvm_read_ptx_sreg_ntid_z();
}
inline uint32_t multiprocessor() { return SMEMGUARD_REGISTER("smid"); }
/// Counts the context's launches from 1.
inline uint32_t launchNumber() { return SMEMGUARD_REGISTER("gridid"); }

inline uint32_t activeLanes() {
  uint32_t Lanes;
  asm volatile("activemask.b32 %0;" : "=r"(Lanes)::"memory");
  return Lanes;
}
/// Which of \p Lanes have the same \p Value as this one.
inline uint32_t lanesWith(uint32_t Lanes, uint32_t Value) {
  asm volatile("match.any.sync.b32 %0, %0, %1;" : "+r"(Value) : "r"(Lanes));
  return Value;
}
inline uint32_t ballot(uint32_t Lanes, bool Vote) {
  uint32_t Votes = Vote;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0;"
               "vote.sync.ballot.b32 %0, p, %1; }"
               : "+r"(Votes)
               : "r"(Lanes));
  return Votes;
}
inline uint32_t fromLane(uint32_t Lanes, uint32_t Value, uint32_t Lane) {
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, %2;"
               : "+r"(Value)
               : "r"(Lane), "r"(Lanes));
  return Value;
}
inline void syncLanes(uint32_t Lanes) {
  asm volatile("bar.warp.sync %0;" ::"r"(Lanes) : "memory");
}
inline void syncBlock() { asm volatile("bar.sync 0;" ::: "memory"); }
inline void fenceBlock() { asm volatile("fence.acq_rel.cta;" ::: "memory"); }
inline void fenceDevice() { asm volatile("fence.acq_rel.gpu;" ::: "memory"); }

inline uint32_t loadShared(uint32_t Address) {
  asm volatile("ld.volatile.shared.u32 %0, [%0];" : "+r"(Address)::"memory");
  return Address;
}
inline void storeShared(uint32_t Address, uint32_t Value) {
  asm volatile("st.volatile.shared.u32 [%0], %1;" ::"r"(Address), "r"(Value)
               : "memory");
}

/// Each half is a relaxed access to global memory, at the scope of the block.
struct Pair {
  uint64_t First, Second;
};
inline Pair loadPair(const uint64_t *From) {
  Pair P;
  asm volatile("ld.relaxed.cta.global.v2.b64 {%0, %1}, [%2];"
               : "=l"(P.First), "=l"(P.Second)
               : "l"((const __attribute__((address_space(1))) uint64_t *)From)
               : "memory");
  return P;
}
inline void storePair(uint64_t *To, Pair P) {
  asm volatile("st.relaxed.cta.global.v2.b64 [%0], {%1, %2};" ::"l"(
                   (__attribute__((address_space(1))) uint64_t *)To),
               "l"(P.First), "l"(P.Second)
               : "memory");
}

// A unit gets the rest only if it has such instructions itself.

/// The parity of the phase that an mbarrier has yet to complete.
inline uint32_t openPhase(uint32_t Address) {
  asm volatile(
      "{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%0], 0;"
      "selp.u32 %0, 1, 0, p; }"
      : "+r"(Address)::"memory");
  return Address;
}
inline uint32_t rank() { return SMEMGUARD_REGISTER("cluster_ctarank"); }
inline uint32_t clusterSize() { return SMEMGUARD_REGISTER("cluster_nctarank"); }
inline abi::Dim3 cluster() { return SMEMGUARD_DIM3("clusterid"); }
inline abi::Dim3 clusters() { return SMEMGUARD_DIM3("nclusterid"); }
inline void syncCluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}
inline uint32_t loadPeer(uint32_t Address, uint32_t Rank) {
  asm volatile("mapa.shared::cluster.u32 %0, %0, %1;"
               "ld.volatile.shared::cluster.u32 %0, [%0];"
               : "+r"(Address)
               : "r"(Rank)
               : "memory");
  return Address;
}

} // namespace smemguard::gpu

#endif
