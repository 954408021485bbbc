//===- SecondBody.cpp - The copy that runs if the entry test fails --------===//

#include "SecondBody.h"
#include "smemguard/IR/InlineAsm.h"
#include "smemguard/IR/Names.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace smemguard;

/// The copy is for faulty launches, so it had better be small than fast. But an
/// array on the stack gets into registers only if both copies are unrolled.
static void keepCopyRolled(const Loop &L, ValueToValueMapTy &Copies) {
  Function &F = *L.getHeader()->getParent();
  StringRef Hint = isa<AllocaInst>(F.getEntryBlock().front())
                       ? "llvm.loop.unroll.runtime.disable"
                       : "llvm.loop.unroll.disable";
  MDNode *Id = makePostTransformationMetadata(
      F.getContext(), L.getLoopID(), {"llvm.loop.unroll."},
      MDNode::get(F.getContext(), MDString::get(F.getContext(), Hint)));
  for (BasicBlock *From : predecessors(L.getHeader()))
    if (L.contains(From))
      cast<BasicBlock>(Copies[From])
          ->getTerminator()
          ->setMetadata(LLVMContext::MD_loop, Id);
}

SmallVector<BasicBlock *>
smemguard::makeCheckedCopy(ArrayRef<BasicBlock *> Blocks,
                           ArrayRef<Loop *> Loops, ValueToValueMapTy &Map) {
  SmallVector<BasicBlock *> Copies;
  for (BasicBlock *Block : Blocks)
    Map[Block] = Copies.emplace_back(
        CloneBasicBlock(Block, Map, ".checked", Block->getParent()));
  remapInstructionsInBlocks(Copies, Map);
  for (Loop *L : Loops)
    keepCopyRolled(*L, Map);
  return Copies;
}

void smemguard::duplicateBody(Function &F, const EntryTest &Test,
                              const LoopInfo &LI,
                              MutableArrayRef<Group> Groups) {
  BasicBlock &Entry = F.getEntryBlock();
  BasicBlock *Fast = Entry.splitBasicBlock(Entry.begin(), "smemguard.fast");
  for (Instruction &I : make_early_inc_range(*Fast))
    if (auto *Slot = dyn_cast<AllocaInst>(&I);
        Slot && isa<Constant>(Slot->getArraySize()))
      Slot->moveBefore(Entry.getTerminator()->getIterator());

  ValueToValueMapTy Map;
  SmallVector<BasicBlock *> Copies =
      makeCheckedCopy(to_vector(make_pointer_range(drop_begin(F))),
                      LI.getLoopsInPreorder(), Map);

  // What the optimiser finds in both bodies it would hoist or sink, and the
  // fast one would no longer be the code that the stock compiler makes.
  auto PutFence = [&](Instruction &Before) {
    IRBuilder<> B(&Before);
    emitPTX(B, "")->addFnAttr(Attribute::NoMerge);
  };
  PutFence(Copies.front()->front());
  for (BasicBlock *Block : Copies)
    if (isa<ReturnInst>(Block->getTerminator()))
      PutFence(Block->back());

  Instruction *Jump = Entry.getTerminator();
  IRBuilder<>(Jump).CreateCondBr(
      Test.emit(*Jump), Fast, Copies.front(),
      MDBuilder(F.getContext()).createLikelyBranchWeights());
  Jump->eraseFromParent();

  auto Remap = [&](auto *&V) {
    if (Value *Copy = V ? Map.lookup(V) : nullptr)
      V = cast<std::remove_reference_t<decltype(*V)>>(Copy);
  };
  for (Group &G : Groups)
    for (BoundsSite &S : G) {
      Remap(S.A.I);
      for (Value **V : {&S.A.Address, &S.At.Id, &S.At.Offset, &S.Bytes, &S.Size,
                        &S.Position, &S.Period, &S.Rank, &S.Part.Start,
                        &S.Part.End, &S.Part.StartBefore, &S.Part.EndAfter})
        Remap(*V);
      for (Guard &When : S.A.Guards)
        Remap(When.Operand), Remap(When.Against);
    }
}

void smemguard::announceFallback(Function &F, StringRef Test) {
  Module &M = *F.getParent();
  BasicBlock &Entry = F.getEntryBlock();
  IRBuilder<> B(&Entry.getTerminator()->getSuccessor(1)->front());
  auto *Said = new GlobalVariable(M, B.getInt32Ty(), /*isConstant=*/false,
                                  GlobalValue::InternalLinkage, B.getInt32(0),
                                  names::SaidFallback);
  auto IfUnset = [&](Value *Flag) {
    B.SetInsertPoint(SplitBlockAndInsertIfThen(
        B.CreateIsNull(Flag), B.GetInsertPoint(), /*Unreachable=*/false));
  };
  IfUnset(B.CreateLoad(B.getInt32Ty(), Said, /*isVolatile=*/true));
  IfUnset(B.CreateAtomicRMW(AtomicRMWInst::Xchg, Said, B.getInt32(1), Align(4),
                            AtomicOrdering::Monotonic));

  SourceLoc Loc = locate(F);
  SmallVector<Value *> Values;
  for (const std::string &Text :
       {SourceLoc{Loc.File, Loc.Line}.str(), sourceName(F), Test.str()})
    Values.push_back(B.CreateGlobalString(Text));
  for (Intrinsic::ID ID : {Intrinsic::nvvm_read_ptx_sreg_ntid_x,
                           Intrinsic::nvvm_read_ptx_sreg_ntid_y,
                           Intrinsic::nvvm_read_ptx_sreg_ntid_z,
                           Intrinsic::nvvm_read_ptx_sreg_dynamic_smem_size})
    Values.push_back(B.CreateIntrinsic(ID, {}));
  auto *Fields = StructType::get(
      M.getContext(), map_to_vector(Values, std::mem_fn(&Value::getType)));
  Value *Arguments = IRBuilder<>(&Entry.front()).CreateAlloca(Fields);
  for (auto [N, V] : enumerate(Values))
    B.CreateStore(V, B.CreateStructGEP(Fields, Arguments, N));
  Value *Format = B.CreateGlobalString(
      "smemguard: note: %s: %s runs its slower, fully checked body\n"
      "  its entry test is %s\n"
      "  the block is (%u,%u,%u), with %u dynamic bytes\n");
  B.CreateCall(M.getOrInsertFunction("vprintf", B.getInt32Ty(), B.getPtrTy(),
                                     B.getPtrTy()),
               {Format, Arguments});
}
