//===- Races.cpp - Compares each access with the last ones ----------------===//
//
// Each granule has the stamps of its last writer and of two readers. They are
// plain loads and stores: a thread stamps first and looks afterwards, so of two
// that come at once, one sees the other.
//
//===----------------------------------------------------------------------===//

#include "Clocks.h"

using namespace smemguard;
using namespace smemguard::shadow;

/// Never 0, which stands for a value that is not known.
INLINE uint32_t hashOf(uint32_t Value) {
  return larger((Value + 1) * 0x9e3779b1 >> Stamp::HashShift, 1);
}

/// Threads whose numbers differ in one bit do not displace each other.
INLINE uint32_t readerSlot() {
  return __builtin_popcount(gpu::threadNumber()) & 1;
}

INLINE uint32_t timeOf(Clock C, uint32_t Access) {
  // Any lane's release may speak for the warp.
  return Access & IsCollective ? C[Warp] : C[Epoch];
}

// What the pass puts in line: enough to tell that all is well. It runs each
// step for a whole run of accesses, and then has them looked at if need be.

INLINED(uint64_t *, writers)(Block *B, uint32_t Low, uint32_t Plan) {
  return reinterpret_cast<uint64_t *>(B + 1) - (Low >> (Plan & ShiftMask));
}

INLINED(uint64_t *, readers)
(Block *B, uint32_t Low, uint32_t High, uint32_t Plan) {
  return reinterpret_cast<uint64_t *>(reinterpret_cast<char *>(B) +
                                      Layout(Low, High, Plan).Readers) -
         2 * uint64_t(Low >> (Plan & ShiftMask));
}

/// Whether \p S may not be ordered before \p Access.
INLINE uint32_t isRecent(Stamp S, Clock C, uint32_t Plan, uint32_t Access) {
  uint32_t Apart = S.thread() ^ gpu::threadNumber();
  bool IsOld = S.high() < C[Base];
  bool IsOrdinary = !(S.high() >> TimeBits);
  bool IsOrdered = !Apart | ((Access & IsAtomic) && S.isAtomic());
  if (Plan & KeepsClocks)
    IsOrdered |= (Apart < 32) & (S.high() < C[Warp]);
  if (Access & IsCollective)
    IsOrdered |= Apart < 32;
  return !(IsOld | (IsOrdinary & IsOrdered));
}

/// The same for any of \p Count stamps, which are one or an aligned pair. The
/// caches take a pair in the time of one.
INLINED(uint32_t, is_recent)
(const uint64_t *Place, uint32_t Count, Clock C, uint32_t Plan,
 uint32_t Access) {
  if (Count == 1)
    return isRecent({load(*Place)}, C, Plan, Access);
  auto [First, Second] = gpu::loadPair(Place);
  return isRecent({First}, C, Plan, Access) |
         isRecent({Second}, C, Plan, Access);
}

INLINED(void, stamp_write)
(uint64_t *Writer, uint32_t Count, Clock C, uint32_t Access, uint32_t First,
 uint32_t Second) {
  auto For = [&](uint32_t Value) {
    return Stamp::of(Access, Access & HasValue ? hashOf(Value) : 0,
                     timeOf(C, Access))
        .Bits;
  };
  if (Count == 1)
    return store(*Writer, For(First));
  gpu::storePair(Writer, {For(First), For(Second)});
}

INLINED(void, stamp_read)(uint64_t *Readers, Clock C, uint32_t Access) {
  store(Readers[readerSlot()], Stamp::of(Access, 0, timeOf(C, Access)).Bits);
}

// The whole check.

/// What has to be added for \p S to come before \p Own, if anything.
OUTLINE Cause missingOrder(Block &B, Clock C, Stamp Own, Stamp S) {
  Agent By = S.agent();
  uint32_t Time = S.time(), Me = Own.thread();
  bool IsLocal = S.rank() == B.Rank, InWarp = IsLocal && S.warp() == Me / 32;
  bool Together = Own.isCollective() || S.isCollective();
  if (By == Agent::Thread && IsLocal &&
      (Time < C[Base] || S.thread() == Me ||
       (InWarp && (Together || Time < C[Warp]))))
    return Cause::None;
  Cause Missing = !IsLocal ? Cause::ClusterBarrier
                  : InWarp ? Cause::WarpBarrier
                           : Cause::BlockBarrier;
  if (!(B.Plan & KeepsClocks))
    return Missing;

  Clocks All(B);
  bool Knows = Own.isCollective() || (C[Flags] & Acquired);
  if (B.Ranks > 1 &&
      All.knows(All.peer(S.rank()), By == Agent::Thread ? Time : 0, 0, Knows))
    return Cause::None;
  if (!IsLocal)
    return Missing;
  uint32_t Lanes = S.isCollective() ? AllLanes : 1u << S.thread() % 32;
  if (By == Agent::Thread) {
    Progress Told = Progress::unpack(Knows ? load(All.own()[S.warp()]) : 0);
    if (Told.covers(Time, Lanes) ||
        (InWarp &&
         Progress::unpack(B.Threads[Me].Neighbours).covers(Time, Lanes)))
      return Cause::None;
    return !InWarp && Told.covers(Time, AllLanes) ? Cause::BarrierBeforeArrival
                                                  : Missing;
  }
  if (By == Agent::BulkWrite)
    return All.knows(All.mbarrier(S.hash()), Time, 0, Knows)
               ? Cause::None
               : Cause::BulkWriteWait;

  bool Multiplies = By == Agent::Multiply;
  bool IsOwn = Multiplies ? S.thread() / 128 == Me / 128 : S.thread() == Me;
  uint32_t Queue = uint32_t(By) - 1;
  if ((IsOwn && Time < B.Threads[Me].Done[Queue]) ||
      All.knows(Multiplies ? All.warpgroup(S.warp()) : All.ofWarp(By, S.warp()),
                Time, Lanes, Knows))
    return Cause::None;
  return Time < load(B.Threads[S.thread()].Done[Queue])
             ? Cause::BarrierAfterWait
         : Multiplies        ? Cause::MultiplyWait
         : By == Agent::Copy ? Cause::CopyWait
                             : Cause::BulkReadWait;
}

/// Whether a proxy fence has followed the ordinary write \p S.
OUTLINE bool isFenced(Block &B, Stamp S) {
  Clocks All(B);
  return B.Ranks > 1 && (S.rank() != B.Rank ||
                         All.knows(All.peer(B.Rank), S.time(), 0, true))
             ? true
             : All.knows(All.allFenced(), S.time(), 0, true) ||
                   All.knows(All.fenced(S.warp()), S.time(),
                             S.isCollective() ? AllLanes
                                              : 1u << S.thread() % 32,
                             true);
}

namespace {
/// One access, as it goes through its granules.
struct Visit {
  Block &B, &Owner;
  Clock C;
  Stamp Own;
  uint32_t Address, Bytes;
  /// The stamp last found to be ordered; the next granule mostly has the same.
  uint64_t Passed = 0;

  [[gnu::always_inline]] Cause missing(Stamp S) {
    S.Bits &= ~Stamp::Rival;
    if (!S.Bits || S.Bits == Passed || (S.isAtomic() && Own.isAtomic()))
      return Cause::None;
    Cause Why = missingOrder(B, C, Own, S);
    if (Why == Cause::None)
      Passed = S.Bits;
    return Why;
  }
  [[gnu::always_inline]] void race(Stamp First, Stamp Second, Cause Why) const {
    if (Second.site() == PossibleSite)
      return store(B.IsSpecial, 1u);
    report(B, {abi::FaultKind::Race, Why, Address, Bytes, First, Second,
               First.Bits == Own.Bits ? C[Flags] >> LastSyncShift : 0});
  }
  [[gnu::always_inline]] void read(uint32_t Granule, bool IsStamped);
  [[gnu::always_inline]] void write(uint32_t Granule);
};
} // namespace

inline void Visit::read(uint32_t Granule, bool IsStamped) {
  uint64_t &Writer = Owner.Writers[Granule],
           *Readers = Owner.Readers + 2 * Granule;
  Stamp Last{load(Writer)};
  if (Stamp Other{Last.Bits & Stamp::Rival ? load(Readers[0]) : 0};
      Other.Bits & Stamp::Rival)
    race(Last, Other,
         Last.rank() != Other.rank()   ? Cause::ClusterBarrier
         : Last.warp() == Other.warp() ? Cause::WarpBarrier
                                       : Cause::BlockBarrier);
  if (IsStamped) {
    // An asynchronous read outlasts ordinary ones, so it takes both places.
    store(Readers[readerSlot()], Own.Bits);
    if (Own.agent() != Agent::Thread)
      store(Readers[!readerSlot()], Own.Bits);
    Last.Bits = load(Writer);
  }
  Cause Why = missing(Last);
  Agent By = Last.agent();
  if (Why == Cause::None && Own.agent() != Agent::Thread && Last.Bits &&
      By == Agent::Thread && !isFenced(B, Last))
    Why = Cause::ProxyFence;
  if (Why != Cause::None)
    return race(Own, Last, Why);
  // A copy that the whole block knows to be complete can be forgotten.
  if (By == Agent::Copy && B.Ranks == 1 &&
      Clocks(B).knows(Clocks(B).ofWarp(By, Last.warp()), Last.time(),
                      1u << Last.thread() % 32, /*HasAcquired=*/false))
    store(Writer, uint64_t(0));
}

inline void Visit::write(uint32_t Granule) {
  uint64_t &Writer = Owner.Writers[Granule],
           *Readers = Owner.Readers + 2 * Granule;
  bool IsOrdinary = Own.agent() == Agent::Thread && !Own.isAtomic();
  Stamp Last{load(Writer)};
  store(Writer, Own.Bits);
  // Of two threads that stamp at once, one reads the other's stamp back.
  for (uint32_t Look = 0; Look != 2; ++Look) {
    if (Cause Why = missing(Last); Why != Cause::None) {
      store(B.IsSpecial, 1u);
      bool WasOrdinary = Last.agent() == Agent::Thread && !Last.isAtomic();
      if (!IsOrdinary || !WasOrdinary) {
        // Two copies may well bring the same bytes.
        if (Own.agent() == Agent::Thread || Last.agent() == Agent::Thread)
          race(Own, Last, Why);
      } else if (Own.hash() && Last.hash() && Own.hash() != Last.hash()) {
        // This is harmless unless the place is read.
        store(Readers[0], Last.Bits | Stamp::Rival);
        store(Writer, Own.Bits | Stamp::Rival);
        store(Owner.Alerts, uint32_t(SawRivals));
      } else if (Last.Bits & Stamp::Rival) {
        store(Writer, Last.Bits);
      }
    }
    if (Own.agent() != Agent::Thread)
      break;
    Last.Bits = load(Writer);
  }
  if (Owner.Plan & KeepsReaders)
    for (uint32_t Slot = 0; Slot != 2; ++Slot)
      if (Stamp S{load(Readers[Slot])}; !(S.Bits & Stamp::Rival))
        if (Cause Why = missing(S); Why != Cause::None)
          race(Own, S, Why);
}

/// Another block's memory is there only from its start to its exit.
OUTLINE void checkPeer(Visit &V) {
  Block &B = V.B, &Owner = V.Owner;
  Stamp Peer = Stamp::of(load(Owner.ExitSite), 0, 0, Owner.Rank);
  if (!Clocks(B).knows(Clocks(B).peer(Owner.Rank), 0, 0, true))
    return V.race(V.Own, {Peer.Bits >> 32 << 32 | uint32_t(V.Own.Bits)},
                  Cause::PeerStart);
  store(Owner.Visited[B.Rank], V.Address | V.Bytes << abi::WindowBits);
  raise(Owner.Visits[B.Rank], V.Own.Bits);
  gpu::fenceDevice();
  if (load(Owner.Exits) == gpu::threadCount())
    V.race(V.Own, Stamp::of(load(Owner.ExitSite), 0, 0, Owner.Rank),
           Cause::PeerExit);
}

OUTLINE void check(Block &B, Clock C, uint32_t Access, Stamp Own,
                   uint32_t Address, uint32_t Bytes, uint64_t Low,
                   uint64_t High, bool IsStamped) {
  Block *Owner = B.ownerOf(Address, Bytes);
  if (!Owner || load(B.Stopped) ||
      (Owner != &B && Own.agent() != Agent::Thread))
    return;
  Visit V{B, *Owner, C, Own, Address, Bytes};
  if (Owner != &B)
    checkPeer(V);
  uint32_t Shift = B.shift(), First = B.granule(Address);
  for (uint32_t Granule = First; Granule <= B.granule(Address + Bytes - 1);
       ++Granule) {
    if (Bytes > 16)
      V.Address = B.Low + (Granule << Shift), V.Bytes = 1 << Shift;
    if (!(Access & Writes)) {
      V.read(Granule, IsStamped);
      continue;
    }
    if (uint32_t Bit = (Granule - First) << Shift << 3; Access & HasValue) {
      uint32_t Value = Bit < 64 ? Low >> Bit : High >> (Bit - 64);
      Value &= ~0u >> (32 - (8 << Shift));
      V.Own.Bits = Own.Bits | hashOf(Value) << Stamp::HashShift;
    }
    V.write(Granule);
  }
}

/// Any access but that of a bulk copy to shared memory.
ENTRY(void, access)
(Block *B, Clock C, uint32_t Access, uint32_t Address, uint32_t Bytes,
 uint64_t Low, uint64_t High) {
  uint32_t By = Access >> AgentShift;
  uint32_t Time =
      By ? B->Threads[gpu::threadNumber()].Open[By - 1] : timeOf(C, Access);
  check(*B, C, Access, Stamp::of(Access, 0, Time, B->Rank), Address, Bytes, Low,
        High, /*IsStamped=*/true);
}

/// One call for many, so that their addresses and values need outlive no call.
ENTRY(void, access_list)
(Block *B, Clock C, const Doubtful *List, uint32_t Count) {
  for (const Doubtful *A = List; A != List + Count; ++A) {
    bool Stores = A->Access & HasValue;
    check(*B, C, A->Access,
          Stamp::of(A->Access, 0, timeOf(C, A->Access), B->Rank), A->Address,
          A->Bytes, Stores ? A->Value[0] : 0, Stores ? A->Value[1] : 0,
          /*IsStamped=*/!(A->Access & IsQuiet));
  }
}

/// An access that data might choose. It takes the place of no real stamp that
/// could yet show a race. Whatever is in its way makes the block special.
ENTRY(void, possible_access)
(Block *B, Clock C, uint32_t Access, uint32_t Address, uint32_t Bytes) {
  if (!B->ownerOf(Address, Bytes))
    return;
  Visit V{*B, *B, C, Stamp::of(Access, 0, C[Epoch])};
  for (uint32_t Granule = B->granule(Address);
       Granule <= B->granule(Address + Bytes - 1); ++Granule) {
    uint64_t &Writer = B->Writers[Granule], *Readers = B->Readers + 2 * Granule;
    uint64_t &Place = Access & Writes ? Writer : Readers[readerSlot()];
    auto Meets = [&](uint64_t &At) {
      return V.missing({load(At)}) != Cause::None;
    };
    Stamp Last{load(Place)};
    bool IsInWay = Meets(Writer);
    if (Last.high() < C[Base] || (Last.site() == PossibleSite && !IsInWay))
      store(Place, V.Own.Bits);
    else
      IsInWay |= Last.thread() != V.Own.thread() || Last.high() != C[Epoch] ||
                 Last.isAtomic() > V.Own.isAtomic();
    if (IsInWay || Meets(Writer) ||
        ((Access & Writes) && (B->Plan & KeepsReaders) &&
         (Meets(Readers[0]) || Meets(Readers[1]))))
      return store(B->IsSpecial, 1u);
  }
}

/// Evenly spaced rows, which the lanes of a warp share out.
ENTRY(void, access_rows)
(Block *B, Clock C, uint32_t Access, uint32_t Address, uint32_t RowBytes,
 uint32_t Rows, uint32_t Stride) {
  for (uint32_t Row = gpu::threadNumber() % 32; Row < Rows; Row += 32)
    __smemguard_shadow_access(B, C, Access, Address + Row * Stride, RowBytes, 0,
                              0);
}

ENTRY(Clock, bulk_write)
(Block *B, Clock C, uint32_t Access, uint32_t Address, uint32_t Bytes,
 uint32_t Barrier) {
  Clock Before = C;
  uint64_t *Open = releaseOnMBarrier(*B, C, Barrier);
  if (!Open)
    return C;
  uint32_t Number = mbarrierNumber(Barrier);
  uint32_t Time = __atomic_fetch_add(&B->Started[Number], 1, __ATOMIC_RELAXED);
  if (Time >= LastTime)
    return stop(*B, Access & (Writes - 1), Cause::ClockOverflow), C;
  check(*B, Before, Access, Stamp::of(Access, Number, Time, B->Rank), Address,
        Bytes, 0, 0, /*IsStamped=*/true);
  join(Open[Clocks(*B).mbarrier(Number)], {Time + 1});
  B->fence();
  return C;
}

/// A wgmma operand of \p Rows rows that are 32 bytes long, or if \p Rows is 0 a
/// transposed one, of which the first core matrix is checked. The warpgroup
/// shares out the halves of the rows.
ENTRY(void, multiply)
(Block *B, Clock C, uint32_t Access, uint64_t Descriptor, uint32_t Rows) {
  auto Field = [&](uint32_t Bit) {
    return uint32_t(Descriptor >> Bit & 0x3fff) << 4;
  };
  uint32_t Mode = Descriptor >> 62, Pitch = Mode ? 256 >> Mode : 16;
  if (Descriptor >> 49 & 7)
    return notice(*B->Of, Access & (Writes - 1), Cause::UnknownAccess);
  for (uint32_t I = gpu::threadNumber() % 128; I < (Rows ? 2 * Rows : 8);
       I += 128) {
    uint32_t Row = Rows ? I / 2 : I, Half = Rows ? I % 2 : 0;
    uint32_t Address = Field(0) + Row / 8 * Field(32) + Row % 8 * Pitch +
                       Half * (Mode ? 16 : Field(16));
    Address ^= (Address >> 7 & (Pitch / 16 - 1)) << 4;
    __smemguard_shadow_access(B, C, Access,
                              Address | B->Rank << abi::WindowBits, 16, 0, 0);
  }
}
