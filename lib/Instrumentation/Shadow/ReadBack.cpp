//===- ReadBack.cpp - Checks scattered stores by their values -------------===//
//
// Stamps for `keys[rank] = key` are as scattered as the keys, and so cost many
// times the store. But where threads only store between two barriers, the one
// race that there can be is of two values in one place. Then one thread finds
// its value gone, so the stamps can wait until that happens:
//
//   keys[rank] = key
//   barrier
//   if (!barrier.and(keys[rank] == key && the block has seen no rivals))
//     __smemguard_shadow_access_list(<the stores>)
//   <the program's barrier>
//
// The added barriers need all threads in one interval. Once some have met at
// different __syncthreads, which is reported, the stores are just stamped.
//
//===----------------------------------------------------------------------===//

#include "ReadBack.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace smemguard;

/// Each keeps its address and its value in registers.
static constexpr unsigned MaxStores = 64;

/// The barriers that can be the next after \p Store. None if it can run again
/// before one.
static SmallVector<Instruction *, 1> nextBarriers(Instruction &Store,
                                                  const Body &Kernel) {
  SmallVector<Instruction *, 1> Barriers;
  SetVector<Instruction *> Starts;
  Starts.insert(Store.getNextNode());
  for (unsigned N = 0; N != Starts.size(); ++N)
    for (Instruction *I = Starts[N]; I; I = I->getNextNode()) {
      if (I == &Store)
        return {};
      if (const Event *E = Kernel.At.lookup(I); E && E->isBlockBarrier()) {
        Barriers.push_back(I);
        break;
      }
      if (I->isTerminator())
        for (BasicBlock *Next : successors(I))
          Starts.insert(&Next->front());
    }
  return Barriers;
}

/// Whether threads only store in \p Between, and all end it by a __syncthreads.
static bool onlyStores(const Interval &Between, const Body &Kernel) {
  unsigned Stores = 0;
  auto IsStore = [&](const DataAccess &A) {
    return A.isPlainStore() && A.isSimple() && !A.MeetsReads && !A.Repeats &&
           !A.Fork && !A.Note->OptedOut && ++Stores <= MaxStores &&
           !nextBarriers(*A.I, Kernel).empty();
  };
  return all_of(Between, [&](const Event *E) {
    if (!E->Orderings.empty())
      return E->isBlockBarrier() && E->Orderings.size() == 1 &&
             E->Orderings.front().Aligned && !E->HasRival &&
             E->Accesses.empty();
    return !E->Callee && !E->CallsUnknown &&
           all_of(make_filter_range(E->Accesses, isStamped), IsStore);
  });
}

static bool hasRivalBarriers(const Body &Kernel) {
  return any_of(Kernel.Events, std::mem_fn(&Event::HasRival));
}

/// Whether a thread may pass a barrier at \p E without a vote on where it was.
static bool escapesVote(const Event &E) {
  return E.Callee || E.CallsUnknown ||
         any_of(E.Orderings, [](const Ordering &O) {
           return O.K == Ordering::BlockBarrier &&
                  (!O.Aligned || !O.Guards.empty());
         });
}

void smemguard::planReadBack(Body &Kernel, ArrayRef<Interval> Intervals,
                             const KernelShadow &K) {
  if (K.InCluster || K.Recovers ||
      (hasRivalBarriers(Kernel) && any_of(Kernel.Events, escapesVote)))
    return;
  // Intervals that share code are read back alike.
  EquivalenceClasses<const Event *> Groups;
  for (const Interval &Between : Intervals)
    for (const Event *E : Between)
      Groups.unionSets(Between.front(), E);
  SmallPtrSet<const Event *, 8> Stamped, Stores;
  for (const Interval &Between : Intervals) {
    if (Between.empty())
      continue;
    const Event *Group = Groups.getLeaderValue(Between.front());
    if (!onlyStores(Between, Kernel))
      Stamped.insert(Group);
    for (const Event *E : Between)
      if (any_of(E->Accesses, isStamped))
        Stores.insert(Group);
  }
  for (Event &E : Kernel.Events)
    if (const Event *Group =
            Groups.contains(&E) ? Groups.getLeaderValue(&E) : nullptr)
      E.IsReadBack = Stores.contains(Group) && !Stamped.contains(Group);
}

namespace {
/// A thread's store since the last barrier. Bytes is 0 if it has made none.
struct Pending {
  const DataAccess *A;
  AllocaInst *Address, *Bytes, *Stored;

  void set(ShadowCode &B, ArrayRef<Value *> Fields) const {
    for (auto [Field, Slot] : zip(Fields, std::array{Address, Bytes, Stored}))
      B.CreateStore(Field, Slot);
  }
  void clear(ShadowCode &B) const {
    set(B, {B.S.Low, B.getInt32(0), B.getIntN(8 * A->Bytes, 0)});
  }
};
} // namespace

static Value *get(ShadowCode &B, AllocaInst *Slot) {
  return B.CreateLoad(Slot->getAllocatedType(), Slot);
}

/// The block's vote on what \p Ask emits; false unless \p InStep holds.
static Value *emitVote(ShadowCode &B, AllocaInst *InStep,
                       function_ref<Value *()> Ask) {
  Value *CanVote = get(B, InStep);
  BasicBlock *Skipped = B.GetInsertBlock();
  Instruction *Next = B.enterIf(CanVote);
  Value *All = B.CreateIntrinsic(
      Intrinsic::nvvm_barrier_cta_red_and_aligned_all, {B.getInt32(0), Ask()});
  BasicBlock *Voted = B.GetInsertBlock();
  B.SetInsertPoint(Next);
  PHINode *Result = B.CreatePHI(B.getInt1Ty(), 2);
  Result->addIncoming(B.getFalse(), Skipped);
  Result->addIncoming(All, Voted);
  return Result;
}

/// Clears \p InStep in all threads once some have met at different barriers.
static void watchBarriers(Body &Of, ShadowCode &B, AllocaInst *InStep) {
  for (const Event &E : Of.Events)
    for (const Ordering &O : E.Orderings) {
      if (O.K != Ordering::BlockBarrier)
        continue;
      B.SetInsertPoint(E.I->getNextNode());
      auto Ask = [&]() -> Value * {
        if (!E.HasRival)
          return B.getTrue();
        Value *Site = B.call("inline_last_barrier", B.getInt32Ty(),
                             {B.S.Block, B.clock()});
        return B.CreateICmpEQ(Site, B.getInt32(B.K.site(*E.I, O.Name)));
      };
      B.CreateStore(emitVote(B, InStep, Ask), InStep);
    }
}

static Value *emitAllKept(ArrayRef<Pending> Stores, ShadowCode &B) {
  B.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_aligned_all,
                    B.getInt32(0));
  Value *All = B.CreateIsNull(B.flag(shadow::SawRivals));
  for (const Pending &P : Stores) {
    Value *Place = B.CreateIntToPtr(get(B, P.Address),
                                    B.getPtrTy(NVPTXAS::ADDRESS_SPACE_SHARED));
    Value *Found = B.CreateFreeze(B.CreateAlignedLoad(
        P.Stored->getAllocatedType(), Place, P.A->Alignment));
    Value *IsKept = B.CreateICmpEQ(Found, get(B, P.Stored));
    All = B.CreateAnd(All, B.CreateOr(B.CreateIsNull(get(B, P.Bytes)), IsKept));
  }
  return All;
}

static void emitReadBack(ArrayRef<Pending> Stores, AllocaInst *InStep,
                         ShadowCode &B, AccessList &List) {
  Value *AllWell = emitVote(B, InStep, [&] { return emitAllKept(Stores, B); });
  Instruction *Next = B.enterIf(B.CreateNot(AllWell), /*IsRare=*/true);
  for (const Pending &P : Stores) {
    Value *Address = get(B, P.Address), *Bytes = get(B, P.Bytes);
    List.add(*P.A, Address, Bytes, get(B, P.Stored));
  }
  List.flush();
  B.SetInsertPoint(Next);
  for (const Pending &P : Stores)
    P.clear(B);
}

void smemguard::readBack(Body &Of, ShadowCode &B, AccessList &List) {
  MapVector<Instruction *, SmallVector<Pending>> ByBarrier;
  for (const Event &E : Of.Events) {
    if (!E.IsReadBack)
      continue;
    // Threads that come to this one may have to meet those at another.
    if (E.isBlockBarrier())
      ByBarrier[E.I];
    for (const DataAccess &A : make_filter_range(E.Accesses, isStamped)) {
      B.SetInsertPoint(Of.F->front().begin());
      Pending P{&A, B.CreateAlloca(B.getInt32Ty()),
                B.CreateAlloca(B.getInt32Ty()),
                B.CreateAlloca(B.getIntNTy(8 * A.Bytes))};
      P.clear(B);
      B.SetInsertPoint(A.I);
      P.set(B, {B.address(A), B.getInt32(A.Bytes), B.stored(A)});
      for (Instruction *Barrier : nextBarriers(*A.I, Of))
        ByBarrier[Barrier].push_back(P);
    }
  }
  if (ByBarrier.empty())
    return;
  B.SetInsertPoint(Of.F->front().begin());
  AllocaInst *InStep = B.CreateAlloca(B.getInt1Ty());
  B.CreateStore(B.getTrue(), InStep);
  if (hasRivalBarriers(Of))
    watchBarriers(Of, B, InStep);
  for (auto &[Barrier, Stores] : ByBarrier) {
    B.SetInsertPoint(Barrier);
    emitReadBack(Stores, InStep, B, List);
  }
}
