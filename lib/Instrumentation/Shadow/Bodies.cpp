//===- Bodies.cpp - The copies that shadow checks go into -----------------===//
//
//   entry:   br is_sampled() && !is_known(<its pattern's key>), enter, plain
//   enter:   %block = call @__smemguard_shadow_enter(...)
//            br %block != null, shadow, plain
//
//===----------------------------------------------------------------------===//

#include "Bodies.h"
#include "smemguard/Analysis/Memory/SharedVariables.h"
#include "smemguard/IR/InlineAsm.h"
#include "smemguard/IR/Names.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include <map>

using namespace llvm;
using namespace smemguard;

std::vector<BasicBlock *> smemguard::copyBody(Function &Kernel) {
  BasicBlock &Entry = Kernel.getEntryBlock();
  BasicBlock *Plain = Entry.splitBasicBlock(Entry.begin(), "smemguard.plain");
  for (Instruction &I : make_early_inc_range(*Plain))
    if (auto *Slot = dyn_cast<AllocaInst>(&I);
        Slot && isa<Constant>(Slot->getArraySize()))
      Slot->moveBefore(Entry.getTerminator()->getIterator());
  ValueToValueMapTy Map;
  // An array gets into registers only once every loop over it is unrolled.
  for (Instruction &I : make_early_inc_range(Entry))
    if (isa<AllocaInst>(I)) {
      Instruction *Own = I.clone();
      Own->insertBefore(I.getIterator());
      Map[&I] = Own;
    }
  std::vector<BasicBlock *> Copies;
  for (BasicBlock *Block : to_vector(make_pointer_range(drop_begin(Kernel))))
    Map[Block] =
        Copies.emplace_back(CloneBasicBlock(Block, Map, ".shadow", &Kernel));
  remapInstructionsInBlocks(Copies, Map);
  return Copies;
}

/// Returns the slot that remembers the pattern, and the thread's key.
static std::pair<Value *, Value *> emitKey(ShadowCode &B,
                                           AccessPattern &Pattern) {
  Pattern.emit(B);
  Function &Kernel = B.K.Kernel;
  Type *I64 = B.getInt64Ty(),
       *Table = ArrayType::get(I64, shadow::PatternSlots);
  Value *Key = B.call("inline_start_key", I64, {});
  for (Value *Input : Pattern.Inputs) {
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
  for (auto [Bit, Condition] : enumerate(Pattern.Conditions))
    Truths = B.CreateOr(
        B.CreateShl(B.CreateZExt(B.CreateFreeze(Condition), I64), Bit + 3),
        Truths);
  return {Slot, B.CreateXor(Key, Truths)};
}

ShadowCode::State
smemguard::emitEntry(KernelShadow &K, BasicBlock &Copy,
                     ArrayRef<const SharedVariable *> Variables,
                     AccessPattern *Pattern, CallInst *&Enter) {
  BasicBlock &Entry = K.Kernel.getEntryBlock(),
             *Plain = Entry.getSingleSuccessor();
  ShadowCode B(K, {});
  auto NewBlock = [&] {
    return BasicBlock::Create(B.getContext(), "smemguard.enter", &K.Kernel,
                              &Copy);
  };
  Entry.getTerminator()->eraseFromParent();
  B.SetInsertPoint(&Entry);
  Type *I32 = B.getInt32Ty(), *ClockType = ArrayType::get(I32, 5);
  ShadowCode::State S{nullptr, B.CreateAlloca(ClockType)};
  BasicBlock *Sampled = NewBlock(), *Entered = NewBlock();
  B.CreateCondBr(
      B.CreateIsNotNull(B.call(K.InCluster ? "inline_is_cluster_sampled"
                                           : "inline_is_sampled",
                               I32, {})),
      Sampled, Plain);

  B.SetInsertPoint(Sampled);
  Value *NoSlot = ConstantPointerNull::get(B.getPtrTy());
  Value *Key = B.getInt64(0), *Seen = NoSlot;
  if (Pattern) {
    std::tie(Seen, Key) = emitKey(B, *Pattern);
    // The multiprocessor's cache is quick, but may be behind.
    for (bool FromCache : {true, false}) {
      Value *Vote =
          B.call("inline_is_known", I32, {Seen, Key, B.getInt32(FromCache)});
      Value *IsKnown =
          B.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_red_and_aligned_all,
                            {B.getInt32(0), B.CreateIsNotNull(Vote)});
      BasicBlock *New = NewBlock();
      B.CreateCondBr(IsKnown, Plain, New);
      B.SetInsertPoint(New);
    }
    for (Value *Pointer : Pattern->Optional)
      Seen = B.CreateSelect(B.CreateIsNull(Pointer), Seen, NoSlot);
  }
  SmallVector<std::pair<Value *, Value *>> Extents;
  for (const SharedVariable *Var : Variables) {
    Value *Symbol = B.CreatePtrToInt(Var->Global, I32);
    Value *Begin = B.CreateAdd(Symbol, B.getInt32(Var->Offset));
    Value *End =
        Var->K == SharedVariable::Dynamic
            ? B.CreateAdd(
                  Symbol,
                  B.CreateIntrinsic(
                      Intrinsic::nvvm_read_ptx_sreg_dynamic_smem_size, {}))
            : B.CreateAdd(Begin, B.getInt32(Var->Size));
    Extents.push_back({Begin, End});
    S.Low =
        S.Low ? B.CreateBinaryIntrinsic(Intrinsic::umin, S.Low, Begin) : Begin;
    S.High =
        S.High ? B.CreateBinaryIntrinsic(Intrinsic::umax, S.High, End) : End;
  }
  S.Low = B.CreateAnd(S.Low, ~15u);
  SourceChain Start{{locate(K.Kernel), sourceName(K.Kernel)}};
  S.Block = Enter = B.call("enter", B.getPtrTy(),
                           {PoisonValue::get(B.getPtrTy()),
                            B.getInt32(K.site(Start, "kernel")), S.Low, S.High,
                            B.plan(), Seen, Key});
  Enter->setConvergent();
  if (K.InCluster) {
    S.Block = B.call("enter_cluster", B.getPtrTy(), {S.Block, S.Low, S.High});
    cast<CallInst>(S.Block)->setConvergent();
  }
  B.CreateCondBr(B.CreateIsNotNull(S.Block), Entered, Plain);

  B.SetInsertPoint(Entered);
  B.SetInsertPoint(B.CreateBr(&Copy));
  // This tells the backend which memory it is.
  S.Block = B.CreateAddrSpaceCast(
      B.CreateAddrSpaceCast(S.Block, B.getPtrTy(NVPTXAS::ADDRESS_SPACE_GLOBAL)),
      B.getPtrTy());
  for (unsigned Part :
       {shadow::Base, shadow::Warp, shadow::Epoch, shadow::Flags})
    B.CreateStore(B.getInt32(Part != shadow::Flags),
                  B.CreateConstGEP1_32(I32, S.Clock, Part));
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
  return S;
}

void smemguard::discourageUnrolling(Body &Copy) {
  LLVMContext &Ctx = Copy.F->getContext();
  // The accumulators of wgmma have to get into registers.
  bool Multiplies =
      any_of(Copy.Events, [](const Event &E) { return !E.Matrices.empty(); });
  MDNode *Hint = MDNode::get(
      Ctx, MDString::get(Ctx, Multiplies ? "llvm.loop.unroll.runtime.disable"
                                         : "llvm.loop.unroll.disable"));
  DominatorTree Tree(*Copy.F);
  LoopInfo Loops(Tree);
  for (BasicBlock *Block : Copy.Blocks)
    if (Loop *L = Loops.getLoopFor(Block); L && L->getHeader() == Block)
      L->setLoopID(makePostTransformationMetadata(Ctx, L->getLoopID(),
                                                  {"llvm.loop.unroll."}, Hint));
}

/// A function that runs \p Call on its own parameters, constants aside.
static Function *wrap(CallInst &Call) {
  Function *F =
      Function::Create(Call.getFunctionType(), GlobalValue::InternalLinkage,
                       names::ShadowEntry + "exchange", Call.getModule());
  F->addFnAttr(Attribute::NoInline);
  F->setConvergent();
  for (StringRef Kind : {"target-cpu", "target-features"})
    if (Call.getFunction()->hasFnAttribute(Kind))
      F->addFnAttr(Call.getFunction()->getFnAttribute(Kind));
  IRBuilder<> B(BasicBlock::Create(F->getContext(), "", F));
  Instruction *Copy = B.Insert(Call.clone());
  Copy->setDebugLoc({});
  for (Argument &Parameter : F->args())
    if (Use &Operand = Copy->getOperandUse(Parameter.getArgNo());
        !isa<Constant>(Operand))
      Operand = &Parameter;
  Copy->getType()->isVoidTy() ? B.CreateRetVoid() : B.CreateRet(Copy);
  return F;
}

void smemguard::isolateExchanges(ArrayRef<BasicBlock *> Starts) {
  std::map<SmallVector<Value *>, Function *> Wrappers;
  for (BasicBlock *Start : Starts)
    for (BasicBlock *Block : depth_first(Start))
      for (Instruction &I : *Block) {
        if (!exchangesInWarp(I))
          continue;
        auto &Call = cast<CallInst>(I);
        SmallVector<Value *> Fixed;
        for (Value *Operand : Call.operands())
          Fixed.push_back(isa<Constant, InlineAsm>(Operand) ? Operand
                                                            : nullptr);
        Function *&Wrapper = Wrappers[Fixed];
        if (!Wrapper)
          Wrapper = wrap(Call);
        Call.setCalledFunction(Wrapper);
        Call.setAttributes({});
      }
}

Function &smemguard::copyWithState(Function &F) {
  IRBuilder<> B(F.getContext());
  SmallVector<Type *> Types(F.getFunctionType()->params());
  Types.append({B.getPtrTy(), B.getPtrTy(), B.getInt32Ty(), B.getInt32Ty()});
  Function &Copy = *Function::Create(
      FunctionType::get(F.getReturnType(), Types, /*isVarArg=*/false),
      GlobalValue::ExternalLinkage, F.getName() + names::CopySuffix,
      F.getParent());
  ValueToValueMapTy Map;
  for (auto [Old, New] : zip(F.args(), Copy.args()))
    Map[&Old] = &New;
  SmallVector<ReturnInst *> Returns;
  CloneFunctionInto(&Copy, &F, Map, CloneFunctionChangeType::LocalChangesOnly,
                    Returns);
  Copy.setLinkage(GlobalValue::InternalLinkage);
  Copy.eraseMetadataIf(
      [](unsigned Kind, MDNode *) { return Kind != LLVMContext::MD_dbg; });
  return Copy;
}

ShadowCode::State smemguard::stateOf(Function &Copy) {
  Argument *End = Copy.arg_end();
  return {End - 4, End - 3, End - 2, End - 1};
}

void smemguard::callWithState(CallBase &Call, Function &Copy,
                              const ShadowCode::State &S) {
  SmallVector<Value *> Arguments(Call.args());
  Arguments.append({S.Block, S.Clock, S.Low, S.High});
  CallInst *New = IRBuilder<>(&Call).CreateCall(&Copy, Arguments);
  New->setCallingConv(Call.getCallingConv());
  New->setAttributes(
      Call.getAttributes().removeFnAttributes(Call.getContext()));
  New->setConvergent();
  Call.replaceAllUsesWith(New);
  Call.eraseFromParent();
}
