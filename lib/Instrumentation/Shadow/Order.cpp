//===- Order.cpp - Tells the runtime of each synchronisation --------------===//

#include "ShadowCode.h"

using namespace llvm;
using namespace smemguard;
using shadow::Agent;
using shadow::Cause;

static Value *queueOf(ShadowCode &B, const Ordering &O) {
  return B.getInt32(uint32_t(O.By == Sync::Copy       ? Agent::Copy
                             : O.By == Sync::BulkCopy ? Agent::BulkRead
                                                      : Agent::Multiply));
}

static void stop(ShadowCode &B, Instruction &I, StringRef Name, Cause Why) {
  B.call("stop",
         {B.S.Block, B.getInt32(B.K.site(I, Name)), B.getInt32(uint32_t(Why))});
}

/// The part that releases, or that only keeps count.
static void emitBefore(ShadowCode &B, const Event &E, const Ordering &O) {
  Instruction &I = *E.I;
  auto Site = [&] { return B.getInt32(B.K.site(I, O.Name)); };
  switch (O.K) {
  case Ordering::BlockBarrier:
    return B.call(
        "inline_before_barrier",
        {B.S.Block, B.clock(), B.plan(), E.HasRival ? Site() : B.getInt32(0)});
  case Ordering::WarpBarrier:
    return B.advance("inline_sync_warp",
                     {B.plan(), Site(), B.integer(*O.Operand)});
  case Ordering::NamedArrival:
  case Ordering::NamedBarrier:
    return B.advance("arrive_named", {Site(), B.integer(*O.Operand)});
  case Ordering::ClusterArrival:
    return B.advance("arrive_cluster", {Site()});
  case Ordering::MBarrierArrival:
    return B.advance("arrive_mbarrier",
                     {Site(), B.address(*O.Object), B.getInt32(!O.Relaxed)});
  case Ordering::CopiesArrival:
    return B.advance("arrive_copies", {Site(), B.address(*O.Object)});
  case Ordering::Commit:
    return B.call("commit", {B.S.Block, queueOf(B, O)});
  case Ordering::Complete:
    return B.advance("complete",
                     {Site(), queueOf(B, O), B.integer(*O.Operand)});
  case Ordering::Fence:
    return B.advance("inline_fence", {Site()});
  case Ordering::ProxyFence:
    return B.advance("fence_proxy", {Site()});
  case Ordering::Release:
    return B.advance("release_atomic", {B.getInt32(!O.Relaxed)});
  case Ordering::Exit:
    return B.call("leave", {B.S.Block, B.clock(), Site()});
  case Ordering::Unknown:
    return stop(B, I, O.Name, Cause::UnknownSync);
  default:
    return;
  }
}

/// The part that acquires.
static void emitAfter(ShadowCode &B, const Event &E, const Ordering &O) {
  Instruction &I = *E.I;
  auto Site = [&] { return B.getInt32(B.K.site(I, O.Name)); };
  switch (O.K) {
  case Ordering::BlockBarrier:
    return B.advance("inline_after_barrier",
                     {B.plan(), Site(), B.getInt32(E.HasRival)});
  case Ordering::NamedBarrier:
    return B.advance("wait_named", {Site(), B.integer(*O.Operand)});
  case Ordering::ClusterWait:
    return B.advance("wait_cluster", {Site()});
  case Ordering::MBarrierWait:
    if (O.Relaxed && !B.K.HasFence)
      return;
    if (O.Polls)
      B.enterIf(B.CreateIsNotNull(&I));
    return B.advance(
        "wait_mbarrier",
        {Site(), B.address(*O.Object),
         O.Operand ? B.CreateAnd(B.integer(*O.Operand), 1) : B.getInt32(2)});
  case Ordering::Acquire:
    return B.advance("acquire_atomic", {});
  default:
    return;
  }
}

static bool matters(const KernelShadow &K, const Ordering &O, bool Races) {
  if (O.K == Ordering::Exit)
    return true;
  if (is_contained({Ordering::BlockBarrier, Ordering::WarpBarrier,
                    Ordering::Fence, Ordering::Unknown},
                   O.K))
    return Races;
  return K.keeps(shadow::KeepsClocks);
}

void smemguard::followOrder(Body &Of, ShadowCode &B, bool Races) {
  for (Event &E : Of.Events) {
    Instruction *Next = E.I->getNextNode();
    for (const Ordering &O : E.Orderings) {
      if (!matters(B.K, O, Races))
        continue;
      B.SetInsertPoint(E.I);
      B.enterIf(B.allOf(O.Guards));
      emitBefore(B, E, O);
      if (!Next)
        continue;
      B.SetInsertPoint(Next);
      B.enterIf(B.allOf(O.Guards));
      emitAfter(B, E, O);
    }
    B.SetInsertPoint(E.I);
    if (E.CallsUnknown)
      stop(B, *E.I, "call", Cause::UnknownCall);
    for (const DataAccess &A : E.Accesses) {
      if (A.Unknown.empty() || A.Note->OptedOut)
        continue;
      B.SetInsertPoint(E.I);
      B.enterIf(B.isUnknown(A));
      // After a write to no known place, nothing can be said to be unwritten.
      bool Blinds = A.writes() && !A.Address && B.K.keeps(shadow::KeepsTaints);
      B.call(Blinds ? "stop" : "notice",
             {B.S.Block, B.getInt32(B.K.site(A)),
              B.getInt32(uint32_t(Blinds ? Cause::UnknownSync
                                         : Cause::UnknownAccess))});
    }
  }
}
