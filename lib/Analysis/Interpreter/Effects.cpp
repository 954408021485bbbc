//===- Effects.cpp - What code may do to other threads --------------------===//

#include "smemguard/Analysis/Interpreter/Regions.h"
#include "smemguard/Analysis/Memory/Accesses.h"
#include "smemguard/Analysis/Sync/Sync.h"
#include "smemguard/Support/Target.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace smemguard;

/// Of an intrinsic or inline PTX.
static unsigned effectsOfPrimitive(CallBase &Call) {
  const auto *Asm = dyn_cast<InlineAsm>(Call.getCalledOperand());
  StringRef Text =
      Asm ? Asm->getAsmString() : Call.getCalledOperand()->getName();
  if (!Asm && (!Text.consume_front("llvm.nvvm.") || Text.starts_with("read.")))
    return 0;
  unsigned Effects = 0;
  SmallVector<Sync, 1> All = syncOf(Call);
  for (const Sync &S : All) {
    if (S.Effects & Sync::Exits)
      Effects |= Exits;
    if ((S.Effects & Sync::Waits) && S.Among < Sync::Grid)
      Effects |= Waits;
    if (S.Among == Sync::Cluster && S.By != Sync::MBarrier)
      Effects |= Remote;
    // A second operand counts the threads, and a predicate chooses them.
    bool Whole = Asm ? All.size() == 1 && Text.find_first_of(",@") == Text.npos
                     : Text.ends_with(".all");
    if (S.Among == Sync::Block && (S.Effects & Sync::Waits) && Whole)
      Effects |= MeetsBlock | (hasQualifier(Call, {"aligned"}) ? Aligned : 0U);
    else if (S.Among == Sync::Warp && S.By == Sync::Nothing)
      Effects |= MeetsWarp;
    else if (S.Effects & (Sync::Waits | Sync::Polls | Sync::Orders |
                          Sync::Jumps | Sync::Arrives))
      Effects |= Acquires;
  }
  if (All.empty() && isCollective(Call))
    Effects |= MeetsWarp;
  if (hasOpcode(Call, {"mapa"}) || hasQualifier(Call, {"multicast"}))
    Effects |= Remote;
  if (hasQualifier(Call, {"acquire", "acq_rel"}))
    Effects |= Acquires;
  if (hasOpcode(Call, {"atom", "atomic"}) ||
      hasQualifier(Call, {"volatile", "relaxed"}))
    Effects |= Polls;
  for (const Access &A : accessesOf(Call))
    if (A.Kind != AccessKind::Read)
      Effects |= Stores | NamesShared;
  return Effects;
}

static bool namesShared(const Value *Operand) {
  if (const auto *Computed = dyn_cast<ConstantExpr>(Operand))
    return any_of(Computed->operand_values(), namesShared);
  const auto *GV = dyn_cast<GlobalValue>(Operand);
  return GV && GV->getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED;
}

unsigned Regions::effectsOf(Instruction &I) {
  auto StoresTo = [](const Value *Pointer) {
    return isa<AllocaInst>(getUnderlyingObject(Pointer)) ? 0U : Stores;
  };
  if (const auto *Load = dyn_cast<LoadInst>(&I))
    return isAcquireOrStronger(Load->getOrdering()) ? Acquires
           : Load->isSimple()                       ? 0U
                                                    : Polls;
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    return StoresTo(Store->getPointerOperand());
  if (const auto *Fill = dyn_cast<MemIntrinsic>(&I))
    return StoresTo(Fill->getRawDest());
  // To add to a value is not to set it.
  if (const auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return Polls |
           (Update->getOperation() == AtomicRMWInst::Xchg ? Stores : 0U);
  auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return isa<AtomicCmpXchgInst>(I) ? Polls | Stores
           : isa<FenceInst>(I)       ? Acquires
                                     : 0U;

  Function *Callee = Call->getCalledFunction();
  // A constant operand can switch off a part of inline PTX.
  Value *Key = Call->isInlineAsm() && any_of(Call->args(), IsaPred<ConstantInt>)
                   ? Call
                   : Call->getCalledOperand();
  // A function that calls itself meets this first value.
  auto [It, New] = Callees.try_emplace(Key, Acquires);
  if (!New)
    return It->second;
  unsigned Effects = 0;
  if (Call->isInlineAsm() || (Callee && Callee->isIntrinsic()))
    Effects = effectsOfPrimitive(*Call);
  else if (!Callee || Callee->isInterposable() ||
           (callsOtherUnit(*Call) && !Callee->getName().starts_with("__nv")))
    Effects = Unseen;
  if (Callee)
    for (Instruction &Inner : instructions(*Callee))
      Effects |=
          effectsOf(Inner) |
          (any_of(Inner.operand_values(), namesShared) ? NamesShared : 0U);
  if (Callee && Callee->getName().contains("cluster_map_shared"))
    Effects |= Remote;
  return Callees[Key] = Effects;
}
