//===- Clocks.cpp - What each synchronisation orders ----------------------===//
//
// A release is recorded before its instruction runs, and an acquire after it.
//
//===----------------------------------------------------------------------===//

#include "Clocks.h"

using namespace smemguard;
using namespace smemguard::shadow;

INLINE uint32_t laneBit() { return 1u << gpu::threadNumber() % 32; }
INLINE uint32_t ownWarp() { return gpu::threadNumber() / 32; }
INLINE Thread &self(Block &B) { return B.Threads[gpu::threadNumber()]; }

INLINE Clock at(Clock C, uint32_t Site) {
  C[Flags] = uint8_t(C[Flags]) | Site << LastSyncShift;
  return C;
}

/// Folds the values of \p Lanes with \p Join, a maximum or a union.
template <typename Fold>
INLINE uint32_t foldOver(uint32_t Lanes, uint32_t Value, Fold Join) {
  uint32_t All = 0;
  while (uint32_t More = gpu::ballot(Lanes, Join(All, Value) != All))
    All = Join(All, gpu::fromLane(Lanes, Value, __builtin_ctz(More)));
  return All;
}
OUTLINE uint32_t latest(uint32_t Lanes, uint32_t Time) {
  return foldOver(Lanes, Time, larger);
}
OUTLINE uint32_t unionOf(uint32_t Lanes, uint32_t Bits) {
  return foldOver(Lanes, Bits, [](uint32_t A, uint32_t B) { return A | B; });
}

/// The lanes that have come here together for one clock, and share the work.
INLINE uint32_t teamFor(const uint64_t *Object) {
  return gpu::lanesWith(gpu::activeLanes(), uintptr_t(Object) / 8);
}
INLINE bool leads(uint32_t Team) { return !(Team & (laneBit() - 1)); }

[[gnu::noinline]] void shadow::join(uint64_t &Entry, Progress P) {
  for (uint64_t Old = load(Entry);;) {
    uint64_t New = Progress::unpack(Old).join(P).pack();
    if (New == Old ||
        __atomic_compare_exchange_n(&Entry, &Old, New, /*weak=*/false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      return;
  }
}

OUTLINE void joinEntries(uint32_t Team, uint64_t *To, const uint64_t *From,
                         uint32_t Count) {
  for (uint32_t I = __builtin_popcount(Team & (laneBit() - 1)); I < Count;
       I += __builtin_popcount(Team))
    if (uint64_t Known = load(From[I]); Known && Known != load(To[I]))
      join(To[I], Progress::unpack(Known));
}

/// How far the team knows its own warp to be, once it has got here.
OUTLINE Progress ownProgress(Block &B, Clock C, uint32_t Team) {
  Progress Met{};
  if (C[Flags] & KnowsMore)
    Met = Progress::unpack(self(B).Neighbours);
  uint32_t All = latest(Team, larger(Met.All, larger(C[Base], C[Warp])));
  return {All, latest(Team, C[Epoch] + 1),
          Team | unionOf(Team, Met.Some > All ? Met.Lanes : 0)};
}

/// Adds the asynchronous work that the team has waited for.
OUTLINE void publishDone(Block &B, Clock C, uint32_t Team, uint64_t *To) {
  if (!gpu::ballot(Team, C[Flags] & KnowsMore))
    return;
  Clocks All(B);
  for (uint32_t Queue = 0; Queue != 3; ++Queue) {
    uint32_t Done = self(B).Done[Queue], Time = latest(Team, Done);
    uint32_t Lanes = gpu::ballot(Team, Done);
    if (!Time || !leads(Team))
      continue;
    if (Agent By = Agent(Queue + 1); By == Agent::Multiply)
      join(To[All.warpgroup(ownWarp())], {Time});
    else
      join(To[All.ofWarp(By, ownWarp())], {0, Time, Lanes});
  }
}

INLINE Clock startEpoch(Block &B, Clock C, uint32_t Time) {
  if (Time < LastTime)
    C[Epoch] = Time;
  else
    stop(B, C[Flags] >> LastSyncShift, Cause::ClockOverflow);
  return C;
}

[[gnu::noinline]] Clock shadow::release(Block &B, Clock C, Block &To,
                                        uint32_t Object) {
  Clocks Ours(B);
  uint64_t *Into = Clocks(To)[Object], *Own = Ours.own();
  uint32_t Team = teamFor(Into);
  Progress Reached = ownProgress(B, C, Team);
  if (&To == &B) {
    if (gpu::ballot(Team, C[Flags] & (Acquired | Fenced)))
      joinEntries(Team, Into, Own, Ours.entries());
    publishDone(B, C, Team, Into);
    if (leads(Team))
      join(Into[Ours.ofWarp(Agent::Thread, ownWarp())], Reached);
  } else {
    // Another block learns one time for all of this one.
    uint32_t Peers = Ours.peer(0), Time = Reached.Some;
    joinEntries(Team, Into + Peers, Own + Peers, B.Ranks);
    joinEntries(Team, Into + Peers, Ours[Clocks::Common] + Peers, B.Ranks);
    if (leads(Team)) {
      for (uint32_t Warp = 0; Warp != B.Warps; ++Warp)
        Time = larger(Time, Progress::unpack(load(Own[Warp])).Some);
      join(Into[Ours.peer(B.Rank)], {Time});
    }
  }
  B.fence();
  gpu::syncLanes(Team);
  return startEpoch(B, C, Reached.Some);
}

OUTLINE Clock acquire(Block &B, Clock C, uint32_t Object) {
  Clocks All(B);
  uint32_t Team = teamFor(All[Object]);
  B.fence();
  joinEntries(Team, All.own(), All[Object], All.entries());
  gpu::syncLanes(Team);
  C[Flags] |= Acquired;
  return C;
}

OUTLINE Clock releaseToCluster(Block &B, Clock C, uint32_t Object) {
  Clock Next = C;
  for (uint32_t Rank = 0; Rank != B.Ranks; ++Rank)
    Next = release(B, C, *B.Peers[Rank], Object);
  return Next;
}

INLINED(Clock, start_clock)(Block *B) {
  return Clock{1, 1, 1, load(B->Alerts)};
}

// Barriers of the whole block. Each sets every thread's clock past the latest.

ENTRY(void, settle)(Block *B, Clock C) {
  raise(B->Meetings[!!(C[Flags] & BarrierPhase)].Latest, uint32_t(C[Epoch]));
  if (!(B->Plan & KeepsClocks) || !(C[Flags] & (Acquired | KnowsMore | Fenced)))
    return;
  Clocks All(*B);
  uint64_t *Common = All[Clocks::Common];
  uint32_t Team = teamFor(Common);
  if (gpu::ballot(Team, C[Flags] & (Acquired | Fenced)))
    joinEntries(Team, Common + B->Warps, All.own() + B->Warps,
                All.entries() - B->Warps);
  publishDone(*B, C, Team, Common);
}

/// \p Site is 0 unless the other threads might wait at another barrier.
INLINED(void, before_barrier)(Block *B, Clock C, uint32_t Plan, uint32_t Site) {
  if ((Plan & KeepsClocks) &&
      (C[Epoch] != C[Base] || (C[Flags] & (Acquired | KnowsMore | Fenced))))
    __smemguard_shadow_settle(B, C);
  if (Site)
    store(B->Meetings[!!(C[Flags] & BarrierPhase)].Arrival,
          uint32_t(Stamp::of(Site, 0, 0).Bits));
}

ENTRY(void, barrier_fault)(Block *B, uint32_t Site, uint32_t Arrival) {
  report(*B, {abi::FaultKind::Barrier,
              Cause::OtherBarrier,
              0,
              0,
              Stamp::of(Site, 0, 0, B->Rank),
              {Arrival | uint64_t(B->Rank) << (32 + Stamp::RankShift)}});
}

ENTRY(void, stop)(Block *B, uint32_t Site, uint32_t Why) {
  stop(*B, Site, Cause(Why));
}

INLINED(Clock, after_barrier)
(Block *B, Clock C, uint32_t Plan, uint32_t Site, uint32_t IsCompared) {
  Block::Meeting &Met = B->Meetings[!!(C[Flags] & BarrierPhase)];
  if (IsCompared)
    if (Stamp Last{load(Met.Arrival)}; __builtin_expect(Last.site() != Site, 0))
      __smemguard_shadow_barrier_fault(B, Site, Last.Bits);
  uint32_t Time = C[Base], Alerts = 0;
  if (Plan & KeepsClocks)
    Time = larger(Time, load(Met.Latest));
  if (Plan & KeepsWriters) {
    Alerts = load(B->Alerts);
    if (__builtin_expect(++Time >= LastTime, 0))
      __smemguard_shadow_stop(B, Site, uint32_t(Cause::ClockOverflow)), --Time;
  }
  uint32_t Kept = C[Flags] & (Fenced | BarrierPhase | ClusterPhase);
  return at(Clock{Time, Time, Time, (Kept ^ BarrierPhase) | Alerts}, Site);
}

/// Where the last thread arrived at the barrier that this one has just passed.
INLINED(uint32_t, last_barrier)(Block *B, Clock C) {
  return Stamp{load(B->Meetings[!(C[Flags] & BarrierPhase)].Arrival)}.site();
}

// __syncwarp.

ENTRY(void, mask_fault)(Block *B, uint32_t Site, uint32_t Lanes) {
  Stamp Own = Stamp::of(Site, 0, 0, B->Rank);
  report(*B, {abi::FaultKind::Barrier, Cause::MaskWithoutCaller, Lanes, 0, Own,
              Own});
}

/// Whether the whole warp meets, and this lane is at the epoch of its last
/// meeting and has none of \p News.
INLINE bool isInStep(Clock C, uint32_t Lanes, uint32_t News) {
  return Lanes == AllLanes && C[Epoch] == C[Warp] && C[Epoch] + 1 < LastTime &&
         !(C[Flags] & News);
}

ENTRY(Clock, meet_lanes)(Block *B, Clock C, uint32_t Named) {
  if (!gpu::ballot(Named, !isInStep(C, Named, KnowsMore))) {
    C[Flags] |= (gpu::ballot(Named, C[Flags] & Acquired) ? Acquired : 0) |
                (gpu::ballot(Named, C[Flags] & Fenced) ? Fenced : 0);
    C[Warp] = C[Epoch] += 1;
    return C;
  }
  uint32_t Team = gpu::ballot(Named, true);
  Progress Met = ownProgress(*B, C, Team);
  publishDone(*B, C, Team, Clocks(*B).own());
  C[Flags] |= unionOf(Team, C[Flags] & (Acquired | KnowsMore | Fenced));
  // What has been published must be looked at. A lane that has exited is there.
  if (gpu::ballot(Team, self(*B).Done[0] | self(*B).Done[1] | self(*B).Done[2]))
    C[Flags] |= Acquired;
  Met.Lanes |= Named;
  self(*B).Neighbours = Met.pack();
  C = startEpoch(*B, C, Met.Some);
  if (Met.Lanes == AllLanes)
    C[Warp] = C[Epoch];
  else
    C[Flags] |= KnowsMore;
  return C;
}

INLINED(Clock, sync_warp)
(Block *B, Clock C, uint32_t Plan, uint32_t Site, uint32_t Lanes) {
  if (__builtin_expect(!(Lanes & laneBit()), 0))
    return __smemguard_shadow_mask_fault(B, Site, Lanes), C;
  C = at(C, Site);
  if (!(Plan & KeepsClocks))
    return C;
  if (gpu::ballot(Lanes, !isInStep(C, Lanes, Acquired | KnowsMore | Fenced)))
    return __smemguard_shadow_meet_lanes(B, C, Lanes);
  C[Warp] = C[Epoch] += 1;
  return C;
}

// Named barriers and the cluster's.

ENTRY(Clock, arrive_named)(Block *B, Clock C, uint32_t Site, uint32_t Name) {
  return release(*B, at(C, Site), *B, Clocks::Named + Name % 16);
}

ENTRY(Clock, wait_named)(Block *B, Clock C, uint32_t Site, uint32_t Name) {
  return acquire(*B, at(C, Site), Clocks::Named + Name % 16);
}

ENTRY(Clock, arrive_cluster)(Block *B, Clock C, uint32_t Site) {
  return releaseToCluster(*B, at(C, Site),
                          Clocks::Cluster + !!(C[Flags] & ClusterPhase));
}

ENTRY(Clock, wait_cluster)(Block *B, Clock C, uint32_t Site) {
  C = acquire(*B, at(C, Site), Clocks::Cluster + !!(C[Flags] & ClusterPhase));
  C[Flags] ^= ClusterPhase;
  return C;
}

// mbarriers. Each phase's clock takes in the one before it.

[[gnu::noinline]] uint64_t *shadow::releaseOnMBarrier(Block &B, Clock &C,
                                                      uint32_t Address) {
  uint32_t Object = Clocks::MBarrier + 2 * mbarrierNumber(Address);
  uint32_t Local = Address;
  Block *Owner = B.ownerOf(Local, 8);
  if (Owner != &B) {
    // The phase of another block's mbarrier cannot be read.
    Block &To = Owner ? *Owner : B;
    release(B, C, To, Object);
    C = release(B, C, To, Object + 1);
    return nullptr;
  }
  Clocks All(B);
  uint32_t Phase = gpu::openPhase(Address);
  uint64_t *Open = All[Object + Phase];
  joinEntries(teamFor(Open), Open, All[Object + !Phase], All.entries());
  C = release(B, C, B, Object + Phase);
  return Open;
}

/// \p Releases is 0 for a relaxed arrival, which needs a fence before it.
ENTRY(Clock, arrive_mbarrier)
(Block *B, Clock C, uint32_t Site, uint32_t Address, uint32_t Releases) {
  C = at(C, Site);
  if (Releases || (C[Flags] & Fenced))
    releaseOnMBarrier(*B, C, Address);
  return C;
}

/// \p Phase is 2 if its parity is not known.
ENTRY(Clock, wait_mbarrier)
(Block *B, Clock C, uint32_t Site, uint32_t Address, uint32_t Phase) {
  uint32_t Object = Clocks::MBarrier + 2 * mbarrierNumber(Address);
  if (Phase > 1)
    C = acquire(*B, C, Object + 1);
  return acquire(*B, at(C, Site), Object + Phase % 2);
}

// Queues of asynchronous work.

ENTRY(void, commit)(Block *B, uint32_t By) {
  if (++self(*B).Open[By - 1] >= LastTime)
    stop(*B, 0, Cause::ClockOverflow), --self(*B).Open[By - 1];
}

/// Waits until no more than \p Pending groups are.
ENTRY(Clock, complete)
(Block *B, Clock C, uint32_t Site, uint32_t By, uint32_t Pending) {
  Thread &T = self(*B);
  if (T.Open[By - 1] > Pending)
    T.Done[By - 1] = larger(T.Done[By - 1], T.Open[By - 1] - Pending);
  C[Flags] |= KnowsMore;
  return at(C, Site);
}

/// The thread's copies so far will arrive at an mbarrier.
ENTRY(Clock, arrive_copies)(Block *B, Clock C, uint32_t Site,
                            uint32_t Address) {
  __smemguard_shadow_commit(B, uint32_t(Agent::Copy));
  C = at(C, Site);
  if (uint64_t *Open = releaseOnMBarrier(*B, C, Address)) {
    uint32_t Team = teamFor(Open), Time = latest(Team, self(*B).Open[0]);
    if (leads(Team))
      join(Open[Clocks(*B).ofWarp(Agent::Copy, ownWarp())], {0, Time, Team});
    B->fence();
    gpu::syncLanes(Team);
  }
  return C;
}

// Fences and atomics. All atomics of a block share one clock.

INLINED(Clock, fence)(Block *, Clock C, uint32_t Site) {
  C[Flags] |= Fenced;
  return at(C, Site);
}

ENTRY(Clock, fence_proxy)(Block *B, Clock C, uint32_t Site) {
  Clocks All(*B);
  uint64_t *Own = All.own();
  uint32_t Team = teamFor(Own);
  Progress Reached = ownProgress(*B, C, Team);
  joinEntries(Team, Own + All.fenced(0), Own, B->Warps);
  if (leads(Team)) {
    join(Own[All.fenced(ownWarp())], Reached);
    join(Own[All.allFenced()], {C[Base]});
  }
  gpu::syncLanes(Team);
  C[Flags] |= Fenced;
  return startEpoch(*B, at(C, Site), Reached.Some);
}

ENTRY(Clock, release_atomic)(Block *B, Clock C, uint32_t Releases) {
  return Releases || (C[Flags] & Fenced)
             ? releaseToCluster(*B, C, Clocks::Atomics)
             : C;
}

ENTRY(Clock, acquire_atomic)(Block *B, Clock C) {
  return acquire(*B, C, Clocks::Atomics);
}
