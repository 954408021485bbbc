//===- Block.h - The shadow of one running block ----------------*- C++ -*-===//

#ifndef SMEMGUARD_RUNTIME_DEVICE_SHADOW_BLOCK_H
#define SMEMGUARD_RUNTIME_DEVICE_SHADOW_BLOCK_H

#include "../Delivery.h"
#include "smemguard/ShadowABI.h"
#ifdef __NVPTX__
#include "Warp.h"
#endif

/// Begin the definitions of what the pass calls, and of what it inlines.
#define ENTRY(Result, Name)                                                    \
  extern "C" [[gnu::noinline]] Result __smemguard_shadow_##Name
#define INLINED(Result, Name)                                                  \
  extern "C" [[gnu::flatten]] Result __smemguard_inline_##Name
#define OUTLINE [[gnu::noinline]] static

namespace smemguard::shadow {

// For what threads share. The pass narrows their scope to the block if it can.
template <typename T> INLINE T load(const T &From) {
  return __atomic_load_n(&From, __ATOMIC_RELAXED);
}
template <typename T> INLINE void store(T &To, T Value) {
  __atomic_store_n(&To, Value, __ATOMIC_RELAXED);
}
template <typename T> INLINE void raise(T &Word, T Value) {
  if (load(Word) < Value)
    __atomic_fetch_max(&Word, Value, __ATOMIC_RELAXED);
}
INLINE uint32_t larger(uint32_t A, uint32_t B) { return A > B ? A : B; }

constexpr uint32_t TimeBits = 24, LastTime = (1 << TimeBits) - 16;
constexpr uint32_t MaxRanks = 16, MBarriers = 32, MaxVariables = 32;
constexpr uint32_t AllLanes = ~0u;

/// Who made an access, and when; zero for none. An ordinary access of rank 0
/// has its time alone in the high word, so that one compare shows it to be old.
struct Stamp {
  uint64_t Bits;

  static constexpr uint32_t HashShift = SiteBits + 12, RankShift = TimeBits,
                            AgentShift = TimeBits + 4;
  /// In the last writer's stamp: a rival stored another value, and its stamp,
  /// marked likewise, is in the first reader's place.
  static constexpr uint64_t Rival = uint64_t(1) << 63;

  /// \p Hash is of the value stored, or 0, or the number of an mbarrier.
  static Stamp of(uint32_t Access, uint32_t Hash, uint32_t Time,
                  uint32_t Rank = 0) {
    uint32_t Low = gpu::threadNumber() | (Access & (Writes - 1)) << 10 |
                   (Access & (IsAtomic | IsCollective)) << 9 |
                   Hash << HashShift;
    uint32_t High =
        Time | Rank << RankShift | Access >> shadow::AgentShift << AgentShift;
    return {uint64_t(High) << 32 | Low};
  }
  uint32_t high() const { return Bits >> 32; }
  uint32_t thread() const { return Bits & 1023; }
  uint32_t warp() const { return thread() / 32; }
  uint32_t site() const { return Bits >> 10 & (Writes - 1); }
  bool isAtomic() const { return Bits >> 9 & IsAtomic; }
  bool isCollective() const { return Bits >> 9 & IsCollective; }
  uint32_t hash() const { return uint32_t(Bits) >> HashShift; }
  uint32_t time() const { return high() & ((1 << TimeBits) - 1); }
  uint32_t rank() const { return high() >> RankShift & (MaxRanks - 1); }
  Agent agent() const { return Agent(high() >> AgentShift & 7); }
};

/// What is known of the 32 lanes of a warp: all have reached time All, and
/// Lanes have reached Some.
struct Progress {
  uint32_t All, Some, Lanes;

  static Progress unpack(uint64_t Bits) {
    uint32_t All = Bits >> 40;
    return {All, All + uint8_t(Bits >> 32), uint32_t(Bits)};
  }
  uint64_t pack() const {
    if (Some <= All || Lanes == AllLanes)
      return uint64_t(larger(All, Some)) << 40;
    uint32_t Lead = Some - All < 255 ? Some - All : 255;
    return uint64_t(Some - Lead) << 40 | uint64_t(Lead) << 32 | Lanes;
  }
  Progress join(Progress P) const {
    uint32_t Both = larger(All, P.All);
    return {Both, larger(Some, P.Some),
            (Some > Both ? Lanes : 0) | (P.Some > Both ? P.Lanes : 0)};
  }
  bool covers(uint32_t Time, uint32_t Among) const {
    return Time < (Lanes & Among ? Some : All);
  }
};

/// What a thread knows besides its Clock.
struct Thread {
  /// The Progress of its own warp.
  uint64_t Neighbours;
  /// By Agent, less 1: the group that is open, and the first not waited for.
  uint32_t Open[3], Done[3];
};

struct Finding {
  abi::FaultKind Kind;
  Cause Why;
  /// The address in the block that owns the bytes, and how many there are.
  uint32_t Address, Bytes;
  Stamp Own, Other;
  uint32_t LastSync;
};

/// Followed by the stamps of the writers and the readers, the taints, the
/// Threads and the vector clocks, as far as the kernel's Plan has them.
struct alignas(LineBytes) Block {
  /// By the barrier's phase: who arrived last, where, and the latest epoch.
  struct Meeting {
    uint32_t Arrival, Latest;
  } Meetings[2];
  /// SawRivals, SkipsRepeats or 0.
  uint32_t Alerts;
  /// Set when order can no longer be known; nothing is reported from then on.
  uint32_t Stopped;
  /// Set if the block cannot stand for others with its key. That is so once
  /// threads have stored to one place or read unwritten memory, since values
  /// then decide what is found.
  uint32_t IsSpecial;
  uint64_t *Seen, Key;

  /// The block's variables lie from Low up to High.
  uint32_t Low, High, Plan, Warps, Rank, Ranks;
  const Unit *Of;
  uint64_t *Writers, *Readers, *Clocks;
  uint32_t *Taints;
  Thread *Threads;
  /// Its units of the arena.
  uint64_t *Taken, Units;

  /// The threads that have exited, and for rank 0 the blocks.
  uint32_t Exits, BlockExits, ExitSite;
  Block *Peers[MaxRanks];
  /// By rank: the latest access from that block, and its address.
  uint64_t Visits[MaxRanks];
  uint32_t Visited[MaxRanks];
  /// The bulk copies that have been started on each mbarrier.
  uint32_t Started[MBarriers];

  struct Variable {
    uint32_t Id, Begin, End;
  } Variables[MaxVariables];
  /// Races within a warp wait here, in case the same lines race across warps.
  uint32_t Deferrals;
  Finding Deferred[4];

  uint32_t shift() const { return Plan & ShiftMask; }
  uint32_t granule(uint32_t Address) const {
    return (Address - Low) >> shift();
  }
  uint32_t rankOf(uint32_t Address) const {
    return Ranks > 1 ? Address >> abi::WindowBits : Rank;
  }
  /// The block that holds \p Address, which loses its rank; null if the bytes
  /// there are not all a variable's.
  Block *ownerOf(uint32_t &Address, uint32_t Bytes) {
    uint32_t Owner = rankOf(Address);
    Address &= abi::WindowMask;
    bool Inside = Low <= Address && Address <= High && Bytes <= High - Address;
    return !Inside || !Bytes || Owner >= Ranks ? nullptr
           : Owner == Rank                     ? this
                                               : Peers[Owner];
  }
  void fence() const { Ranks > 1 ? gpu::fenceDevice() : gpu::fenceBlock(); }
};

/// Where the parts behind a Block start, in bytes.
struct Layout {
  uint32_t Writers = sizeof(Block), Readers, Taints, Threads;

  Layout(uint32_t Low, uint32_t High, uint32_t Plan) {
    uint32_t Granules = (High - Low + 15) / 16 * 16 >> (Plan & ShiftMask);
    Readers = Writers + (Plan & KeepsWriters ? 8 * Granules : 0);
    Taints = Readers + (Plan & KeepsWriters ? 16 * Granules : 0);
    Threads = Taints + (Plan & KeepsTaints ? 4 * Granules : 0);
  }
};

/// Hands \p F to the host, unless its like has been.
void report(Block &B, const Finding &F);
/// Reports the races that were deferred.
void flushFindings(Block &B);
/// Gives \p B the pattern that its threads have worked out. All must call it.
void namePattern(Block &B, uint64_t *Slot, uint64_t Key);
/// Counts \p B among the checked blocks of its pattern.
void notePattern(Block &B);
/// Says that something goes unchecked at \p Site.
void notice(const Unit &Of, uint32_t Site, Cause Why);
/// Ends all checks in the cluster of \p B.
void stop(Block &B, uint32_t Site, Cause Why);

} // namespace smemguard::shadow

#endif
