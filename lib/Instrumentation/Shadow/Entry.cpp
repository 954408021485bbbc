//===- Entry.cpp - Chooses the body that a block runs ---------------------===//
//
//   if (is_sampled() && !is_known(<its pattern's key>)) {
//     block = __smemguard_shadow_enter(...)
//     return block ? checked(<parameters>, block) : unchecked(<parameters>)
//   }
//   <the kernel's own body>
//
// ptxas allots registers and orders instructions for a function as a whole. So
// the kernel's own body keeps its speed only if the checks are in another
// function, and no path leads to it from a call.
//
//===----------------------------------------------------------------------===//

#include "Entry.h"
#include "Bodies.h"
#include "smemguard/Analysis/Memory/SharedVariables.h"
#include "smemguard/IR/InlineAsm.h"
#include "smemguard/IR/Names.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

/// Returns the slot that remembers the pattern, and the thread's key.
static std::pair<Value *, Value *> emitKey(ShadowCode &B,
                                           const BlockInputs &Inputs) {
  Function &Kernel = B.K.Kernel;
  Type *I64 = B.getInt64Ty(),
       *Table = ArrayType::get(I64, shadow::PatternSlots);
  Value *Key = B.call("inline_start_key", I64, {});
  for (Value *Input : Inputs.Values) {
    Type *Bits =
        B.getIntNTy(Kernel.getDataLayout().getTypeSizeInBits(Input->getType()));
    Input = B.CreateFreeze(B.CreateBitOrPointerCast(Input, Bits));
    Key = B.call("inline_add_to_key", I64, {Key, B.CreateZExt(Input, I64)});
  }
  Value *Seen = new GlobalVariable(
      *Kernel.getParent(), Table, /*isConstant=*/false,
      GlobalValue::InternalLinkage, Constant::getNullValue(Table),
      names::ShadowUnit + "_seen_" + Kernel.getName());
  Value *Slot = B.call("inline_slot_of", B.getPtrTy(), {Seen, Key});
  Value *Truths = B.getInt64(0);
  for (auto [Bit, Condition] : enumerate(Inputs.Conditions))
    Truths = B.CreateOr(
        B.CreateShl(B.CreateZExt(B.CreateFreeze(Condition), I64), Bit + 3),
        Truths);
  return {Slot, B.CreateXor(Key, Truths)};
}

/// Goes on in a new block, unless \p Condition leads to \p Target.
static void leaveIf(ShadowCode &B, Value *Condition, BasicBlock *Target) {
  auto *Next = BasicBlock::Create(B.getContext(), "smemguard.enter",
                                  Target->getParent());
  B.CreateCondBr(Condition, Target, Next);
  B.SetInsertPoint(Next);
}

namespace {
/// How a block stands to those that have been checked.
struct Standing {
  /// Where its pattern is counted, or null, and by which key.
  Value *Slot, *Key;
  Value *Plan;
};
} // namespace

/// Sends a block that has nothing left to check to \p Own.
static Standing lookUp(ShadowCode &B, AccessPattern &Pattern, BasicBlock *Own) {
  const BlockInputs &Inputs = Pattern.emit(B);
  Standing Block{nullptr, nullptr, B.plan()};
  std::tie(Block.Slot, Block.Key) = emitKey(B, Inputs);
  auto IsKnown = [&](bool FromCache) {
    Value *Vote = B.call("inline_is_known", B.getInt32Ty(),
                         {Block.Slot, Block.Key, B.getInt32(FromCache)});
    return B.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_red_and_aligned_all,
                             {B.getInt32(0), B.CreateIsNotNull(Vote)});
  };
  Value *Counts = B.getTrue();
  if (Pattern.isWhole()) {
    // The multiprocessor's cache is quick, but may be behind.
    leaveIf(B, IsKnown(/*FromCache=*/true), Own);
    leaveIf(B, IsKnown(/*FromCache=*/false), Own);
  } else {
    Counts = B.CreateNot(IsKnown(/*FromCache=*/false));
    Block.Plan = B.CreateSelect(Counts, B.plan(), B.getInt32(B.K.KnownPlan));
  }
  for (Value *Pointer : Inputs.Optional)
    Counts = B.CreateAnd(B.CreateIsNull(Pointer), Counts);
  if (Pattern.MostThreads)
    Counts = B.CreateAnd(
        B.CreateIsNotNull(B.call("inline_is_row", B.getInt32Ty(),
                                 {B.getInt32(Pattern.MostThreads)})),
        Counts);
  Block.Slot = B.CreateSelect(Counts, Block.Slot,
                              ConstantPointerNull::get(B.getPtrTy()));
  return Block;
}

/// Returns the kernel's own body, and leaves \p B at the end of a new entry.
static BasicBlock *splitEntry(ShadowCode &B) {
  BasicBlock &Entry = B.K.Kernel.getEntryBlock();
  BasicBlock *Own = Entry.splitBasicBlock(Entry.begin(), "smemguard.plain");
  Entry.getTerminator()->eraseFromParent();
  for (Instruction &I : make_early_inc_range(*Own))
    if (auto *Slot = dyn_cast<AllocaInst>(&I);
        Slot && isa<Constant>(Slot->getArraySize()))
      Slot->moveBefore(Entry, Entry.end());
  B.SetInsertPoint(&Entry);
  if (DISubprogram *Scope = B.K.Kernel.getSubprogram())
    B.SetCurrentDebugLocation(
        DILocation::get(B.getContext(), Scope->getLine(), 0, Scope));
  return Own;
}

/// Where \p Var begins and ends in shared memory.
static std::pair<Value *, Value *> emitExtent(ShadowCode &B,
                                              const SharedVariable &Var) {
  Value *Symbol = B.CreatePtrToInt(Var.Global, B.getInt32Ty());
  Value *Begin = B.CreateAdd(Symbol, B.getInt32(Var.Offset));
  if (Var.K != SharedVariable::Dynamic)
    return {Begin, B.CreateAdd(Begin, B.getInt32(Var.Size))};
  return {Begin, B.CreateAdd(
                     Symbol,
                     B.CreateIntrinsic(
                         Intrinsic::nvvm_read_ptx_sreg_dynamic_smem_size, {}))};
}

void smemguard::emitEntry(KernelShadow &K, Function &Checked,
                          ArrayRef<const SharedVariable *> Variables,
                          AccessPattern *Pattern) {
  Function &Unchecked = copyWithState(K.Kernel);
  ShadowCode B(K, {});
  BasicBlock *Own = splitEntry(B);
  Type *I32 = B.getInt32Ty();
  leaveIf(B,
          B.CreateIsNull(B.call(K.InCluster ? "inline_is_cluster_sampled"
                                            : "inline_is_sampled",
                                I32, {})),
          Own);

  Value *Null = ConstantPointerNull::get(B.getPtrTy());
  Standing Block{Null, B.getInt64(0), B.plan()};
  if (Pattern)
    Block = lookUp(B, *Pattern, Own);

  ShadowCode::State S{};
  SmallVector<std::pair<Value *, Value *>> Extents;
  for (const SharedVariable *Var : Variables) {
    auto [Begin, End] = Extents.emplace_back(emitExtent(B, *Var));
    S.Low =
        S.Low ? B.CreateBinaryIntrinsic(Intrinsic::umin, S.Low, Begin) : Begin;
    S.High =
        S.High ? B.CreateBinaryIntrinsic(Intrinsic::umax, S.High, End) : End;
  }
  S.Low = B.CreateAnd(S.Low, ~15u);
  S.Clock = Null;
  Value *Site = B.getInt32(
      K.site(SourceChain{{locate(K.Kernel), sourceName(K.Kernel)}}, "kernel"));
  S.Block = B.call(
      "enter", B.getPtrTy(),
      {K.unit(), Site, S.Low, S.High, Block.Plan, Block.Slot, Block.Key});
  cast<CallInst>(S.Block)->setConvergent();
  if (K.InCluster) {
    S.Block = B.call("enter_cluster", B.getPtrTy(), {S.Block, S.Low, S.High});
    cast<CallInst>(S.Block)->setConvergent();
  }
  auto *Refused = BasicBlock::Create(B.getContext(), "", &K.Kernel);
  leaveIf(B, B.CreateIsNull(S.Block), Refused);

  for (auto [N, Var, Extent] : enumerate(Variables, Extents))
    B.call("inline_name_variable", {S.Block, B.getInt32(N), B.getInt32(Var->Id),
                                    Extent.first, Extent.second});
  // No peer may come before the block's shadow is whole.
  if (K.InCluster)
    emitPTX(B, "barrier.cluster.arrive; barrier.cluster.wait;", "~{memory}")
        ->setConvergent();
  // An aligned barrier also leaves each warp whole, as it was at the start.
  B.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_aligned_all,
                    B.getInt32(0));
  finishWith(B, Checked, S);
  B.SetInsertPoint(Refused);
  finishWith(B, Unchecked, S);
}
