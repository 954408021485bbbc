//===- Registers.cpp - Keep checked kernels launchable --------------------===//

#include "Registers.h"
#include "smemguard/Support/Unit.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace smemguard;

/// For each value, the one whose register it takes. ptxas recomputes integers
/// and addresses rather than keep them, so what is a function of one value
/// costs only that value, and what is a function of the launch and the thread
/// costs nothing.
static DenseMap<const Value *, const Instruction *>
findHolders(const ProofContext &Ctx) {
  DenseMap<const Value *, const Instruction *> Holders;
  for (const BasicBlock *Block : Ctx.blocks())
    for (const Instruction &I : *Block) {
      if (isa<AllocaInst>(I) || Ctx.isUniform(&I) || Ctx.registerRange(&I) ||
          I.hasMetadata(LLVMContext::MD_nosanitize))
        continue;
      SmallPtrSet<const Instruction *, 4> Sources;
      for (const Value *Operand : I.operand_values())
        if (const Instruction *Source = Holders.lookup(Operand))
          Sources.insert(Source);
      bool Recomputed = isa<ExtractValueInst, BitCastInst, FreezeInst>(I) ||
                        (isa<BinaryOperator, CastInst, GetElementPtrInst>(I) &&
                         I.getType()->isIntOrPtrTy());
      if (!Recomputed || Sources.size() > 1)
        Holders[&I] = &I;
      else if (!Sources.empty())
        Holders[&I] = *Sources.begin();
    }
  return Holders;
}

/// The most 32-bit registers that the function keeps alive at once. ptxas needs
/// up to a tenth fewer, and may take more if it sees a use for them.
static unsigned estimateRegisters(const ProofContext &Ctx,
                                  const Origins &Where) {
  const DataLayout &DL = Ctx.function().getDataLayout();
  auto Weight = [&](const Value *V) -> unsigned {
    Type *Ty = V->getType();
    if (!Ty->isSized() || Ty->isIntegerTy(1))
      return 0;
    if (Ty->isPointerTy() && Where.namesVariable(V))
      return 1;
    return divideCeil(DL.getTypeStoreSize(Ty).getKnownMinValue(), 4);
  };
  DenseMap<const Value *, const Instruction *> Holders = findHolders(Ctx);
  auto Counts = [&](const Instruction &I) { return Holders.lookup(&I) == &I; };

  // Each use makes its value live in the blocks back to its definition.
  DenseMap<const BasicBlock *, SmallPtrSet<const Value *, 8>> LiveOut;
  SmallVector<const BasicBlock *> Work;
  for (const BasicBlock *Block : Ctx.blocks())
    for (const Instruction &I : make_filter_range(*Block, Counts))
      for (const Use &U : I.operands()) {
        const Instruction *Def = Holders.lookup(U);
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
        if (const Value *Held = Holders.lookup(Operand);
            Held && Live.insert(Held).second)
          Now += Weight(Held);
    }
  }
  return Most;
}

void RegisterLimits::measure(const ProofContext &Ctx) {
  Estimates[&Ctx.function()] = estimateRegisters(Ctx, Where);
}

/// A multiprocessor has 64K registers, in four banks, given out eight at a
/// time. So the limit steps up each time a block loses this many threads.
static constexpr unsigned ThreadStep = 128;

void RegisterLimits::noteEntryTest(const EntryTest &Test,
                                   const ProofContext &Ctx) {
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
  if (Kernel.hasFnAttribute("nvvm.maxnreg") ||
      Kernel.hasFnAttribute("nvvm.maxntid") ||
      Kernel.hasFnAttribute("nvvm.reqntid") || callsLinkedCode(R))
    return;
  unsigned Needed = 0;
  for (const Function *F : R.Functions)
    Needed = std::max(Needed, Estimates.lookup(F) * 9 / 10);
  for (unsigned Threads = MostThreads.lookup_or(&Kernel, 1024); Threads > 256;
       Threads -= ThreadStep) {
    unsigned Limit = alignDown(65536 / Threads, 8);
    if (Needed > Limit)
      continue;
    // ptxas takes a number of registers as an invitation to use them all.
    return Threads == 1024
               ? Kernel.addFnAttr("nvvm.maxntid", "1024")
               : Kernel.addFnAttr("nvvm.maxnreg", std::to_string(Limit));
  }
}
