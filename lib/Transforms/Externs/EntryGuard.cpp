//===- EntryGuard.cpp - Stop a launch that lacks a kernel's bytes ---------===//
//
// A trap ends the whole grid at once, so only the thread that prints traps, and
// the others just return.
//
//===----------------------------------------------------------------------===//

#include "Externs.h"
#include "smemguard/IR/Names.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

static Value *dynamicSize(IRBuilderBase &B) {
  return B.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_dynamic_smem_size, {});
}

/// `void (const char *Where, const char *Kernel, unsigned Need)`.
static Function *reporterIn(Module &M) {
  static constexpr StringLiteral Name = names::ShortLaunch;
  if (Function *F = M.getFunction(Name))
    return F;
  LLVMContext &Ctx = M.getContext();
  IRBuilder<> B(Ctx);
  Type *Pointer = B.getPtrTy(), *Word = B.getInt32Ty();
  Function *F = Function::Create(
      FunctionType::get(B.getVoidTy(), {Pointer, Pointer, Word}, false),
      GlobalValue::InternalLinkage, Name, M);
  for (Attribute::AttrKind Kind :
       {Attribute::NoInline, Attribute::Cold, Attribute::NoUnwind,
        Attribute::DisableSanitizerInstrumentation})
    F->addFnAttr(Kind);
  auto *Entry = BasicBlock::Create(Ctx, "", F);
  auto *Report = BasicBlock::Create(Ctx, "report", F);
  auto *Done = BasicBlock::Create(Ctx, "done", F);

  B.SetInsertPoint(Entry);
  auto *Fields = StructType::get(Pointer, Pointer, Word, Word);
  Value *Arguments = B.CreateAlloca(Fields, 0u);
  SmallVector<Value *> Position;
  for (Intrinsic::ID ID : {Intrinsic::nvvm_read_ptx_sreg_tid_x,
                           Intrinsic::nvvm_read_ptx_sreg_tid_y,
                           Intrinsic::nvvm_read_ptx_sreg_tid_z,
                           Intrinsic::nvvm_read_ptx_sreg_ctaid_x,
                           Intrinsic::nvvm_read_ptx_sreg_ctaid_y,
                           Intrinsic::nvvm_read_ptx_sreg_ctaid_z})
    Position.push_back(B.CreateIntrinsic(ID, {}));
  B.CreateCondBr(B.CreateIsNull(B.CreateOr(Position)), Report, Done);

  B.SetInsertPoint(Report);
  Value *Values[] = {F->getArg(0), F->getArg(1), F->getArg(2), dynamicSize(B)};
  for (auto [N, V] : enumerate(Values))
    B.CreateStore(V, B.CreateStructGEP(Fields, Arguments, N));
  Value *Format = B.CreateGlobalString(
      "smemguard: launch-size: %s: %s needs %u bytes of dynamic shared memory "
      "for its sized externs, but was launched with %u\n");
  B.CreateCall(M.getOrInsertFunction("vprintf", Word, Pointer, Pointer),
               {Format, Arguments});
  B.CreateIntrinsic(Intrinsic::trap, {});
  B.CreateUnreachable();

  B.SetInsertPoint(Done);
  B.CreateRetVoid();
  return F;
}

void externs::guardEntry(Function &Kernel, uint32_t Bytes, const SourceLoc &Loc,
                         bool MayPrint) {
  LLVMContext &Ctx = Kernel.getContext();
  BasicBlock *Body = &Kernel.getEntryBlock();
  SmallVector<Instruction *> Slots;
  for (Instruction &I : *Body)
    if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && Slot->isStaticAlloca())
      Slots.push_back(Slot);
  auto *Entry = BasicBlock::Create(Ctx, "launch", &Kernel, Body);
  auto *Short = BasicBlock::Create(Ctx, "launch.short", &Kernel);
  for (Instruction *Slot : Slots)
    Slot->moveBefore(*Entry, Entry->end());

  IRBuilder<> B(Entry);
  if (DISubprogram *SP = Kernel.getSubprogram())
    B.SetCurrentDebugLocation(DILocation::get(Ctx, SP->getScopeLine(), 0, SP));
  B.CreateCondBr(B.CreateICmpULT(dynamicSize(B), B.getInt32(Bytes)), Short,
                 Body, MDBuilder(Ctx).createUnlikelyBranchWeights());
  B.SetInsertPoint(Short);
  if (!MayPrint)
    B.CreateIntrinsic(Intrinsic::trap, {});
  else
    B.CreateCall(reporterIn(*Kernel.getParent()),
                 {B.CreateGlobalString(SourceLoc{Loc.File, Loc.Line}.str()),
                  B.CreateGlobalString(sourceName(Kernel)), B.getInt32(Bytes)});
  B.CreateRetVoid();

  for (Attribute::AttrKind Kind : {Attribute::Memory, Attribute::WillReturn,
                                   Attribute::NoSync, Attribute::NoFree})
    Kernel.removeFnAttr(Kind);
}
