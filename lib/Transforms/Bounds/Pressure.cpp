//===- Pressure.cpp - How many registers code needs -----------------------===//

#include "Pressure.h"
#include "Limits.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InlineAsm.h"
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

static unsigned registersFor(Type *Ty, const DataLayout &DL) {
  return Ty->isSized() && !Ty->isIntegerTy(1)
             ? divideCeil(DL.getTypeStoreSize(Ty).getKnownMinValue(), 4)
             : 0;
}

unsigned smemguard::estimateRegisters(const ProofContext &Ctx,
                                      const Origins &Where) {
  const DataLayout &DL = Ctx.function().getDataLayout();
  auto Weight = [&](const Value *V) -> unsigned {
    return V->getType()->isPointerTy() && Where.namesVariable(V)
               ? 1
               : registersFor(V->getType(), DL);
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

bool smemguard::isInstruction(const CallBase &Call) {
  return Call.isInlineAsm() || isa<IntrinsicInst>(Call);
}

StringRef smemguard::instructionText(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || !isInstruction(*Call))
    return "";
  const Value *Callee = Call->getCalledOperand();
  const auto *Asm = dyn_cast<InlineAsm>(Callee);
  return Asm ? Asm->getAsmString() : Callee->getName();
}

/// By trial, ptxas fits every other instruction in 32 registers.
static unsigned fewestFor(const Instruction &I) {
  StringRef Text = instructionText(I);
  if (Text.contains("setmaxnreg"))
    return MostRegisters;
  if (Text.contains(".m16n8") && Text.contains(".f64"))
    return 64;
  if (!Text.contains("wgmma") && !Text.contains("tcgen05"))
    return 0;
  constexpr unsigned Reserved = 26;
  unsigned Inputs = 0;
  for (const Value *Arg : cast<CallBase>(I).args())
    if (!isa<Constant>(Arg))
      Inputs += registersFor(Arg->getType(), I.getDataLayout());
  unsigned Outputs = registersFor(I.getType(), I.getDataLayout());
  // Next to many results, the inputs are those again and a few more.
  return alignTo((Outputs * 2 > Inputs ? Outputs : Inputs) + Reserved, 8);
}

unsigned smemguard::fewestRegisters(const Function &F) {
  unsigned Fewest = 0;
  for (const Instruction &I : instructions(F))
    Fewest = std::max(Fewest, fewestFor(I));
  return Fewest;
}
