//===- Findings.cpp - Takes each finding to the host, once ----------------===//

#include "Block.h"

using namespace smemguard;
using namespace smemguard::abi;
using namespace smemguard::shadow;

/// A hash table of what this unit has reported.
constexpr uint32_t MaxFindings = 4096;
static uint32_t Said[MaxFindings] asm("__smemguard_said");

/// Looks \p Key up, and if \p Adds puts it in.
OUTLINE bool isNew(uint32_t Key, bool Adds = true) {
  for (uint32_t Try = 0; Try != 64; ++Try) {
    uint32_t &Slot = Said[((Key * 0x9e3779b1 >> 16) + Try) % MaxFindings];
    uint32_t Held = gpu::load(Slot);
    if (!Held && (!Adds || __atomic_compare_exchange_n(
                               &Slot, &Held, Key, /*weak=*/false,
                               __ATOMIC_RELAXED, __ATOMIC_RELAXED)))
      return true;
    if (Held == Key)
      break;
  }
  return false;
}

/// Never 0, nor is its complement.
INLINE uint32_t keyOf(const Unit &Of, const Finding &F) {
  uint32_t A = F.Own.site(),
           B = F.Kind == FaultKind::Uninit ? A : F.Other.site();
  uint32_t Pair = uint32_t(F.Kind) << 2 * SiteBits | larger(A, B) << SiteBits |
                  (A < B ? A : B);
  return (Pair ^ uint32_t(uintptr_t(&Of)) * 0x9e3779b1) << 2 | 1;
}

INLINE Dim3 threadOf(Stamp S) {
  Dim3 Of = gpu::blockDim();
  return {S.thread() % Of.X, S.thread() / Of.X % Of.Y,
          S.thread() / Of.X / Of.Y};
}

OUTLINE void post(const Unit &Of, const Block *B, const Finding &F) {
  const Tables &T = *Of.Tables;
  Mailbox *Box = gpu::load(TheMailbox);
  auto Fill = [&](Mailbox &To) {
    Fault &R = To.Record;
    fillLaunch(R);
    R.TablesHash = T.Hash;
    R.TablesSize = T.Size;
    R.Check = Of.Sites[F.Own.site()];
    R.Site = R.FirstBlock = R.FarthestBlock = R.FarthestEnd = 0;
    R.Thread = threadOf(F.Own);
    R.Variable = NoVariable;
    R.Offset = R.Address = F.Address;
    R.Bytes = F.Bytes ? F.Bytes : T[R.Check]->sites()->Size;
    R.Limit = WindowMask;
    for (uint32_t I = 0; F.Kind != FaultKind::Barrier && B && I != MaxVariables;
         ++I)
      if (Block::Variable V = B->Variables[I];
          V.Begin <= F.Address && F.Address < V.End) {
        R.Variable = V.Id;
        R.Offset = F.Address - V.Begin;
        R.Limit = V.End - V.Begin;
      }
    R.Recovered = R.HasOther = true;
    R.Kind = F.Kind;
    To.Other = {Of.Sites[F.Other.site()],
                0,
                threadOf(F.Other),
                uint32_t(F.Why),
                F.Own.rank(),
                F.Other.rank(),
                F.LastSync ? Of.Sites[F.LastSync] : Ref<Group>{}};
  };
  if (deliver(Box, T, Fill))
    gpu::release(Box->Lock, 0u);
}

[[gnu::noinline]] void shadow::report(Block &B, const Finding &F) {
  uint32_t Key = keyOf(*B.Of, F);
  if (load(B.Stopped) || !isNew(Key, /*Adds=*/false))
    return;
  if (F.Why == Cause::WarpBarrier && B.Warps > 1) {
    if (!isNew(~Key))
      return;
    uint32_t Slot = __atomic_fetch_add(&B.Deferrals, 1, __ATOMIC_RELAXED);
    if (Slot < sizeof B.Deferred / sizeof F) {
      B.Deferred[Slot] = F;
      return;
    }
  }
  if (isNew(Key))
    post(*B.Of, &B, F);
}

void shadow::flushFindings(Block &B) {
  for (uint32_t I = 0;
       I != load(B.Deferrals) && I != sizeof B.Deferred / sizeof(Finding); ++I)
    if (isNew(keyOf(*B.Of, B.Deferred[I])))
      post(*B.Of, &B, B.Deferred[I]);
}

[[gnu::noinline]] void shadow::notice(const Unit &Of, uint32_t Site,
                                      Cause Why) {
  Stamp At = Stamp::of(Site, 0, 0);
  if (Finding F{FaultKind::Notice, Why, 0, 0, At, At}; isNew(keyOf(Of, F)))
    post(Of, nullptr, F);
}

[[gnu::noinline]] void shadow::stop(Block &B, uint32_t Site, Cause Why) {
  if (load(B.Stopped))
    return;
  for (uint32_t Rank = 0; Rank != B.Ranks; ++Rank)
    store(B.Peers[Rank]->Stopped, 1u);
  B.fence();
  notice(*B.Of, Site, Why);
}

ENTRY(void, notice)(Block *B, uint32_t Site, uint32_t Why) {
  notice(*B->Of, Site, Cause(Why));
}
