//===- Registers.cpp - Keep checked kernels launchable --------------------===//

#include "Registers.h"
#include "smemguard/Support/Unit.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace smemguard;

/// Whether ptxas can read or recompute \p V for nothing.
static bool isFree(const Value *V, const ProofContext &Ctx) {
  auto *GEP = dyn_cast<GetElementPtrInst>(V);
  return !isa<Instruction>(V) || isa<AllocaInst>(V) || Ctx.isUniform(V) ||
         cast<Instruction>(V)->hasMetadata(LLVMContext::MD_nosanitize) ||
         (GEP && GEP->hasAllConstantIndices() && isFree(GEP->getOperand(0), Ctx));
}

/// The value whose register \p V is read from, at most an immediate away.
static const Value *holder(const Value *V) {
  for (unsigned Steps = 0; Steps != 8; ++Steps) {
    auto *I = dyn_cast<Instruction>(V);
    auto *GEP = dyn_cast<GetElementPtrInst>(V);
    if (!I || !(isa<ZExtInst, SExtInst, AddrSpaceCastInst, BitCastInst, PtrToIntInst,
                    IntToPtrInst, ExtractValueInst, FreezeInst>(I) ||
                (GEP && GEP->hasAllConstantIndices()) ||
                (is_contained({Instruction::Add, Instruction::Or}, I->getOpcode()) &&
                 isa<Constant>(I->getOperand(1)))))
      break;
    V = I->getOperand(0);
  }
  return V;
}

/// The most 32-bit registers that the function keeps alive at once. ptxas needs
/// up to a sixth fewer, and may take more if it sees a use for them.
static unsigned estimateRegisters(const ProofContext &Ctx, const Origins &Where) {
  const DataLayout &DL = Ctx.function().getDataLayout();
  auto Weight = [&](const Value *V) -> unsigned {
    Type *Ty = V->getType();
    if (!Ty->isSized() || Ty->isIntegerTy(1) || isFree(V, Ctx))
      return 0;
    if (Ty->isPointerTy() && Where.namesVariable(V))
      return 1;
    return divideCeil(DL.getTypeStoreSize(Ty).getKnownMinValue(), 4);
  };
  auto Counts = [](const Instruction &I) {
    return !I.hasMetadata(LLVMContext::MD_nosanitize) && holder(&I) == &I;
  };

  // Each use makes its value live in the blocks back to its definition.
  DenseMap<const BasicBlock *, SmallPtrSet<const Value *, 8>> LiveOut;
  SmallVector<const BasicBlock *> Work;
  for (const BasicBlock *Block : Ctx.blocks())
    for (const Instruction &I : make_filter_range(*Block, Counts))
      for (const Use &U : I.operands()) {
        auto *Def = dyn_cast<Instruction>(holder(U));
        if (!Def || !Weight(Def))
          continue;
        if (auto *Phi = dyn_cast<PHINode>(&I))
          Work.push_back(Phi->getIncomingBlock(U));
        else if (Def->getParent() != Block)
          append_range(Work, predecessors(Block));
        while (!Work.empty())
          if (const BasicBlock *From = Work.pop_back_val();
              LiveOut[From].insert(Def).second && From != Def->getParent())
            append_range(Work, predecessors(From));
      }

  unsigned Most = 0;
  for (const BasicBlock *Block : Ctx.blocks()) {
    SmallPtrSet<const Value *, 8> &Live = LiveOut[Block];
    unsigned Now = 0;
    for (const Value *V : Live)
      Now += Weight(V);
    for (const Instruction &I : reverse(*Block)) {
      Most = std::max(Most, Now);
      if (isa<PHINode>(I) || !Counts(I))
        continue;
      if (Live.erase(&I))
        Now -= Weight(&I);
      for (const Value *Operand : I.operand_values())
        if (Live.insert(holder(Operand)).second)
          Now += Weight(holder(Operand));
    }
  }
  return Most;
}

void RegisterLimits::measure(const ProofContext &Ctx) {
  Estimates[&Ctx.function()] = estimateRegisters(Ctx, Where);
}

/// A multiprocessor has 64K registers, in four banks, given out eight at a time.
/// So the limit steps up each time a block loses this many threads.
static constexpr unsigned ThreadStep = 128;

void RegisterLimits::noteEntryTest(const EntryTest &Test, const ProofContext &Ctx) {
  unsigned Threads = 1024;
  while (Threads > 256 && !Test.admits(Threads - ThreadStep + 1, Ctx))
    Threads -= ThreadStep;
  MostThreads[&Ctx.function()] = Threads;
}

/// The linker refuses a kernel with a limit that calls a function compiled
/// without one.
static bool callsLinkedCode(const Reach &R) {
  const Module &M = *R.Functions.front()->getParent();
  if (hasFlag(M, UnitFlag::FromClang) && !hasFlag(M, UnitFlag::Relocatable))
    return false;
  return any_of(instructions(*R.Functions.front()), [](const Instruction &I) {
    auto *Call = dyn_cast<CallBase>(&I);
    return Call && !Call->isInlineAsm() && !isa<IntrinsicInst>(Call) &&
           !Call->getCalledOperand()->getName().starts_with("__smemguard_");
  });
}

void RegisterLimits::limit(Function &Kernel) const {
  Reach R = Graph.from(Kernel);
  if (Kernel.hasFnAttribute("nvvm.maxnreg") || Kernel.hasFnAttribute("nvvm.maxntid") ||
      Kernel.hasFnAttribute("nvvm.reqntid") || callsLinkedCode(R))
    return;
  unsigned Needed = 0;
  for (const Function *F : R.Functions)
    Needed = std::max(Needed, Estimates.lookup(F) * 5 / 6);
  for (unsigned Threads = MostThreads.lookup_or(&Kernel, 1024); Threads > 256; Threads -= ThreadStep) {
    unsigned Limit = alignDown(65536 / Threads, 8);
    if (Needed > Limit)
      continue;
    // ptxas takes a number of registers as an invitation to use them all.
    return Threads == 1024 ? Kernel.addFnAttr("nvvm.maxntid", "1024")
                           : Kernel.addFnAttr("nvvm.maxnreg", std::to_string(Limit));
  }
}
