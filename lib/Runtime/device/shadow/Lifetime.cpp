//===- Lifetime.cpp - A block's shadow, from its start to its exit --------===//
//
// A block takes its shadow from a pool when it starts, and its last thread
// gives it back. So the pool need only hold the blocks that are resident.
//
//===----------------------------------------------------------------------===//

#include "Clocks.h"

using namespace smemguard;
using namespace smemguard::shadow;

// Every block reads it first thing, so it is in constant memory.
#ifdef __NVPTX__
#define CONSTANT [[clang::address_space(4)]]
#else
#define CONSTANT
#endif
[[gnu::weak]] Setup CONSTANT TheSetup asm(SMEMGUARD_SETUP_SYMBOL) = {};
static uint32_t SaidNoHost asm("__smemguard_said_no_host");

/// Stands for a block's first unit where it has none.
constexpr uint32_t NoUnit = ~0u;

INLINE uint32_t numberOf(abi::Dim3 Index, abi::Dim3 Of) {
  return (Index.Z * Of.Y + Index.Y) * Of.X + Index.X;
}

/// Whether number \p Index is in this launch's sample, of \p Of in all. Each
/// stands for \p Blocks blocks.
///
/// The sample is of neighbours, which run at the same time. Spread out, it
/// would hold up every wave of a kernel whose blocks wait for those before
/// them.
INLINE bool isSampled(uint32_t Index, abi::Dim3 Of, uint32_t Blocks) {
  uint32_t Sample = TheSetup.Sample;
  if (Sample <= 1)
    return true;
  uint32_t Count = Of.X * Of.Y * Of.Z;
  uint32_t Share = ((Count - 1) >> __builtin_ctz(Sample)) + 1;
  uint32_t First = ((gpu::launchNumber() - 1) & (Sample - 1)) * Share;
  if (!Index && !gpu::threadNumber() && Blocks) {
    uint32_t Left = larger(Count, First) - First;
    gpu::fetchAdd(TheSetup.Blocks[0], uint64_t(Count) * Blocks);
    gpu::fetchAdd(TheSetup.Blocks[1],
                  uint64_t(Left < Share ? Left : Share) * Blocks);
  }
  return Index - First < Share;
}

INLINED(uint32_t, is_sampled)() {
  return isSampled(numberOf(gpu::block(), gpu::gridDim()), gpu::gridDim(), 1);
}

INLINED(uint32_t, is_cluster_sampled)() {
  return isSampled(numberOf(gpu::cluster(), gpu::clusters()), gpu::clusters(),
                   gpu::rank() ? 0 : gpu::clusterSize());
}

INLINE uint64_t *takenIn(uint32_t Arena) {
  return reinterpret_cast<uint64_t *>(TheSetup.Pool + Arena * LineBytes);
}

INLINE Block *blockAt(uint32_t Unit) {
  return reinterpret_cast<Block *>(
      TheSetup.Pool +
      (TheSetup.Arenas + uint64_t(Unit) * TheSetup.UnitLines) * LineBytes);
}

INLINE uint64_t runOf(uint32_t Units) { return ~uint64_t(0) >> (64 - Units); }

/// Takes \p Units in a row from this multiprocessor's arena, and returns the
/// first. No other multiprocessor can then hold stale lines of them.
INLINE uint32_t takeUnits(uint32_t Units) {
  uint32_t Arena = gpu::multiprocessor() % TheSetup.Arenas;
  uint64_t &Taken = *takenIn(Arena), Seen = gpu::load(Taken);
  for (uint32_t First = 0; First + Units <= UnitsPerArena;)
    if (uint64_t Run = runOf(Units) << First; Seen & Run)
      First += Units;
    else if (__atomic_compare_exchange_n(&Taken, &Seen, Seen | Run,
                                         /*weak=*/false, __ATOMIC_RELAXED,
                                         __ATOMIC_RELAXED))
      return Arena * UnitsPerArena + First;
  return NoUnit;
}

INLINE void giveBack(Block &B) {
  __atomic_fetch_and(B.Taken, ~B.Units, __ATOMIC_RELAXED);
}

INLINE void fill(Block *B, uint32_t From, uint32_t To, uint32_t Word) {
  for (uint32_t At = From + 16 * gpu::threadNumber(); At < To;
       At += 16 * gpu::threadCount())
    *reinterpret_cast<Clock *>(reinterpret_cast<char *>(B) + At) =
        Clock{Word, Word, Word, Word};
}

/// Gives the block its shadow, or returns null. It is whole after a barrier.
/// The block's variables are not in use yet, so their first word carries the
/// news.
ENTRY(Block *, enter)
(const Unit *Of, uint32_t Site, uint32_t Low, uint32_t High, uint32_t Plan,
 uint64_t *Slot, uint64_t Key) {
  bool IsFirst = !gpu::threadNumber();
  if (!TheSetup.Pool) {
    if (IsFirst && !TheSetup.Sample && gpu::claim(SaidNoHost))
      gpu::print("smemguard: races and unwritten values are not checked, "
                 "because no host code that was built with checks has launched "
                 "a kernel of this module\n",
                 nullptr);
    return nullptr;
  }
  if (High <= Low)
    return nullptr;
  Layout Parts(Low, High, Plan);
  uint32_t Warps = (gpu::threadCount() + 31) / 32;
  uint32_t ClocksAt = Parts.Threads + Warps * 32 * sizeof(Thread);
  uint32_t End = Plan & KeepsClocks ? ClocksAt + Clocks(nullptr, Warps).bytes()
                                    : Parts.Threads;
  uint32_t Units = (End + 15) / LineBytes / TheSetup.UnitLines + 1, Saved = 0;
  if (IsFirst) {
    Saved = gpu::loadShared(Low);
    gpu::storeShared(Low, takeUnits(Units));
  }
  gpu::syncBlock();
  uint32_t First = gpu::loadShared(Low);
  Block *B = First == NoUnit ? nullptr : blockAt(First);
  if (B) {
    fill(B, 0, Plan & KeepsReaders ? Parts.Taints : Parts.Readers, 0);
    fill(B, Parts.Taints, Parts.Threads, Unwritten);
    fill(B, Parts.Threads, End, 0);
  }
  gpu::syncBlock();
  if (IsFirst)
    gpu::storeShared(Low, Saved);
  // The plain body starts at once, and may write that word.
  if (!B) {
    if (IsFirst)
      notice(*Of, Site, Cause::NoRoom);
    gpu::syncBlock();
    return nullptr;
  }
  if (Slot)
    namePattern(*B, Slot, Key);
  if (!IsFirst)
    return B;
  char *Start = reinterpret_cast<char *>(B);
  B->Low = Low & abi::WindowMask, B->High = High & abi::WindowMask;
  B->Plan = Plan, B->Warps = Warps, B->Ranks = 1;
  B->Of = Of;
  B->Alerts = Plan & IsKnown ? uint32_t(SkipsRepeats) : 0;
  B->Writers = reinterpret_cast<uint64_t *>(Start + Parts.Writers);
  B->Readers = reinterpret_cast<uint64_t *>(Start + Parts.Readers);
  B->Taints = reinterpret_cast<uint32_t *>(Start + Parts.Taints);
  B->Threads = reinterpret_cast<Thread *>(Start + Parts.Threads);
  B->Clocks = reinterpret_cast<uint64_t *>(Start + ClocksAt);
  B->Taken = takenIn(First / UnitsPerArena);
  B->Units = runOf(Units) << First % UnitsPerArena;
  B->Peers[0] = B;
  return B;
}

/// Lets the blocks of a cluster find each other. All get a shadow, or none.
ENTRY(Block *, enter_cluster)(Block *B, uint32_t Low, uint32_t High) {
  if (!TheSetup.Pool || High <= Low || gpu::clusterSize() == 1)
    return B;
  bool IsFirst = !gpu::threadNumber(), AllHaveOne = true;
  uint32_t Saved = 0;
  if (IsFirst) {
    Saved = gpu::loadShared(Low);
    gpu::storeShared(
        Low, B ? (reinterpret_cast<char *>(B) - TheSetup.Pool) / LineBytes : 0);
    if (B)
      B->Rank = gpu::rank(), B->Ranks = gpu::clusterSize();
  }
  gpu::syncCluster();
  for (uint32_t Rank = 0; Rank != gpu::clusterSize(); ++Rank) {
    uint64_t Line = gpu::loadPeer(Low, Rank);
    AllHaveOne &= Line != 0;
    if (B && IsFirst)
      B->Peers[Rank] =
          reinterpret_cast<Block *>(TheSetup.Pool + Line * LineBytes);
  }
  gpu::syncCluster();
  if (IsFirst)
    gpu::storeShared(Low, Saved);
  if (IsFirst && B && !AllHaveOne)
    giveBack(*B);
  if (!AllHaveOne)
    gpu::syncCluster();
  return AllHaveOne ? B : nullptr;
}

INLINED(void, name_variable)
(Block *B, uint32_t Index, uint32_t Id, uint32_t Begin, uint32_t End) {
  if (Index < MaxVariables && !gpu::threadNumber())
    B->Variables[Index] = {Id, Begin & abi::WindowMask, End & abi::WindowMask};
}

/// An access from a peer must come before something that this block acquired.
INLINE void checkVisits(Block &B) {
  for (uint32_t Rank = 0; Rank != B.Ranks; ++Rank) {
    Stamp Last{load(B.Visits[Rank])};
    uint32_t Place = load(B.Visited[Rank]);
    if (Last.Bits &&
        !Clocks(B).knows(Clocks(B).peer(Rank), Last.time(), 0, false))
      report(B, {abi::FaultKind::Race, Cause::PeerExit, Place & abi::WindowMask,
                 Place >> abi::WindowBits, Last,
                 Stamp::of(load(B.ExitSite), 0, 0, B.Rank)});
  }
}

ENTRY(void, settle)(Block *B, Clock C);

/// A thread that has exited counts as arrived at every barrier.
ENTRY(void, leave)(Block *B, Clock C, uint32_t Site) {
  if (B->Plan & KeepsClocks) {
    __smemguard_shadow_settle(B, C);
    uint32_t Phase = !!(C[Flags] & ClusterPhase);
    for (uint32_t Rank = 0; Rank != B->Ranks; ++Rank)
      release(*B, C, *B->Peers[Rank], Clocks::Cluster + Phase);
    store(B->ExitSite, Site);
  }
  uint32_t Team = gpu::activeLanes(), Count = __builtin_popcount(Team);
  B->fence();
  gpu::syncLanes(Team);
  if (uint32_t(__builtin_ctz(Team)) != gpu::threadNumber() % 32 ||
      __atomic_add_fetch(&B->Exits, Count, __ATOMIC_RELAXED) !=
          gpu::threadCount())
    return;
  B->fence();
  flushFindings(*B);
  notePattern(*B);
  if (B->Ranks == 1)
    return giveBack(*B);
  checkVisits(*B);
  B->fence();
  // Peers may still look at this shadow, so the last block gives all back.
  if (__atomic_add_fetch(&B->Peers[0]->BlockExits, 1, __ATOMIC_RELAXED) !=
      B->Ranks)
    return;
  for (uint32_t Rank = 0; Rank != B->Ranks; ++Rank)
    if (Rank != B->Rank)
      giveBack(*B->Peers[Rank]);
  giveBack(*B);
}
