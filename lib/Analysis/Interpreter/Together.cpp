//===- Together.cpp - What a thread's run means for the others ------------===//
//
// Code that is skipped may order threads or set shared memory, and the Observer
// must hear of that to know where it can be certain.
//
//===----------------------------------------------------------------------===//

#include "Run.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;
using namespace smemguard;

/// Two trips show what one leaves unfinished for the next.
static constexpr unsigned MaxVisits = 2, MaxArmDepth = 8, MaxSlots = 3;

void Interpreter::Run::meet(Meeting::Kind K, const Instruction &At,
                            unsigned Effects) {
  if (!isTogether())
    return;
  if (isa<CallBase>(At) && K == Meeting::Skipped && (Effects & Stores))
    Watcher.clobber(nullptr);
  Effects &= MeetsBlock | Aligned | MeetsWarp | Acquires | Remote |
             (K == Meeting::Skipped ? Polls : 0U);
  if (!Effects && K != Meeting::Assumed)
    return;
  Fixed Lanes;
  if (const auto *Call = dyn_cast<CallBase>(&At);
      Call && K == Meeting::Ran && (Effects & MeetsWarp))
    Lanes = Call->getIntrinsicID() == Intrinsic::nvvm_bar_warp_sync
                ? valueOf(Call->getArgOperand(0)).number()
                : Fixed(UINT32_MAX);
  Events += K != Meeting::Assumed;
  Watcher.meet({K, At, Calls, Effects, Lanes});
}

void Interpreter::Run::visitTogether(BasicBlock &BB, const Region &R) {
  if (!(R.Effects & MeetsBlock) || ArmDepth == MaxArmDepth)
    return;
  uint64_t Before = Events;
  for (BasicBlock *Arm : successors(&BB)) {
    if (Arm == R.Join ||
        ++ArmsSeen[{Arm, Calls.empty() ? nullptr : Calls.back()}] > MaxVisits)
      continue;
    // No run of the kernel has the accesses of both arms.
    if (Events != Before)
      meet(Meeting::Skipped, *BB.getTerminator(), R.Effects);
    meet(Meeting::Assumed, *BB.getTerminator(), 0);
    visitArm({&BB, Arm}, R);
  }
}

void Interpreter::Run::clobberThrough(Value *Object, bool ByCallee,
                                      unsigned Depth) {
  if (auto *Load = dyn_cast<LoadInst>(Object)) {
    auto *Slot = dyn_cast<AllocaInst>(Load->getPointerOperand());
    Value *From = getUnderlyingObject(Load->getPointerOperand());
    if (isa<Argument>(From) && (valueOf(From).Taints & Global))
      return;
    if (!Slot || Depth == MaxSlots)
      return Watcher.clobber(nullptr);
    // Unoptimised code keeps each pointer variable on the stack.
    for (User *U : Slot->users())
      if (auto *Store = dyn_cast<StoreInst>(U);
          Store && Store->getPointerOperand() == Slot) {
        Value *Stored = getUnderlyingObject(Store->getValueOperand(), 64);
        if (!isa<LoadInst>(Stored) ||
            cast<LoadInst>(Stored)->getPointerOperand() != Slot)
          clobberThrough(Stored, ByCallee, Depth + 1);
      } else if (!isa<LoadInst, LifetimeIntrinsic>(U)) {
        Watcher.clobber(nullptr);
      }
    return;
  }
  Datum Pointer =
      isa<Argument, Constant, AllocaInst>(Object) ? valueOf(Object) : Datum();
  if (Pointer.Object ? ByCallee && Memory.mayHoldAddress(Pointer)
                     : !(Pointer.Taints & Global))
    Watcher.clobber(Pointer.Var);
}

void Interpreter::Run::noteSkipped(BasicBlock &BB, const Region &R) {
  if (R.StoresAnywhere || (R.Effects & Exits))
    Watcher.clobber(nullptr);
  for (Value *Object : R.Targets)
    clobberThrough(Object, /*ByCallee=*/false);
  for (Value *Object : R.CalleeTargets)
    clobberThrough(Object, /*ByCallee=*/true);
  meet(Meeting::Skipped, *BB.getTerminator(), R.Effects);
}

/// For a write that touch() may not have been told of.
void Interpreter::Run::noteStore(Instruction &I) {
  auto [It, New] = Shared.Accesses.try_emplace(&I);
  if (New)
    It->second = accessesOf(I);
  for (const Access &A : It->second) {
    if (A.Kind == AccessKind::Read)
      continue;
    Datum Pointer = A.Address ? valueOf(A.Address) : Datum();
    if (!Pointer.isAddress() && !(Pointer.Taints & Global))
      Watcher.clobber(nullptr);
    else if (!Pointer.isAddress() && isa<StoreInst, AtomicRMWInst>(I))
      if (unsigned Taints = valueOf(I.getOperand(!isa<StoreInst>(I))).Taints;
          Taints & Marks)
        Watcher.publish(Taints & Marks);
  }
}
