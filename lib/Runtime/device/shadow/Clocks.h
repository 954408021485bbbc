//===- Clocks.h - Vector clocks, a warp wide --------------------*- C++ -*-===//
//
// A clock has an entry for each warp, and for each queue of asynchronous work.
// Each warp has a clock, and so has each object that threads synchronise
// through. Whatever is merged or shared here makes a thread know more than it
// does, never less. That may hide a race, but cannot make one up.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_RUNTIME_DEVICE_SHADOW_CLOCKS_H
#define SMEMGUARD_RUNTIME_DEVICE_SHADOW_CLOCKS_H

#include "Block.h"

namespace smemguard::shadow {

class Clocks {
public:
  explicit Clocks(const Block &B) : Clocks(B.Clocks, B.Warps) {}
  Clocks(uint64_t *First, uint32_t Warps) : First(First), Warps(Warps) {}

  // The entries of one clock.

  /// \p By is Thread, Copy or BulkRead.
  uint32_t ofWarp(Agent By, uint32_t Warp) const {
    return uint32_t(By) * Warps + Warp;
  }
  /// The warp's accesses that a proxy fence has followed.
  uint32_t fenced(uint32_t Warp) const { return 3 * Warps + Warp; }
  uint32_t allFenced() const { return 4 * Warps; }
  uint32_t warpgroup(uint32_t Warp) const { return 4 * Warps + 1 + Warp / 4; }
  uint32_t peer(uint32_t Rank) const { return 4 * Warps + 9 + Rank; }
  uint32_t mbarrier(uint32_t Number) const { return peer(MaxRanks) + Number; }
  uint32_t entries() const { return mbarrier(MBarriers); }

  // The clocks.

  enum Object : uint32_t {
    /// What was known at the last barrier of the whole block, or at an exit.
    /// Its entries for the block's own threads are not used.
    Common,
    Atomics,
    Cluster, ///< One for each phase.
    Named = Cluster + 2,
    MBarrier = Named + 16, ///< One for each phase of each.
    FirstWarp = MBarrier + 2 * MBarriers,
  };
  uint64_t *operator[](uint32_t Object) const {
    return First + Object * entries();
  }
  /// What any lane of this warp has acquired.
  uint64_t *own() const {
    return (*this)[FirstWarp + gpu::threadNumber() / 32];
  }
  uint32_t bytes() const { return (FirstWarp + Warps) * entries() * 8; }

  /// Whether this thread knows that \p Lanes of \p Entry have passed \p Time.
  bool knows(uint32_t Entry, uint32_t Time, uint32_t Lanes,
             bool HasAcquired) const {
    return Progress::unpack(load((*this)[Common][Entry])).covers(Time, Lanes) ||
           (HasAcquired &&
            Progress::unpack(load(own()[Entry])).covers(Time, Lanes));
  }

private:
  uint64_t *First;
  uint32_t Warps;
};

INLINE uint32_t mbarrierNumber(uint32_t Address) {
  return Address / 8 % MBarriers;
}

/// Adds what the thread knows to \p Object of \p To, and starts a new epoch.
Clock release(Block &B, Clock C, Block &To, uint32_t Object);
/// A release on the present phase of an mbarrier. Returns that phase's clock,
/// or null if it is another block's.
uint64_t *releaseOnMBarrier(Block &B, Clock &C, uint32_t Address);
void join(uint64_t &Entry, Progress P);

} // namespace smemguard::shadow

#endif
