//===- Registers.cpp - Keep checked kernels launchable --------------------===//
//
// Only ptxas knows how many registers a kernel took without checks. A limit
// that is too low makes it spill, and one that is too high can stop a large
// block from launching. So the kernel is held to an estimate, and if that is
// more than the largest block can have, a spare copy is held to what it can.
// The host runtime launches the spare when the kernel does not fit.
//
//===----------------------------------------------------------------------===//

#include "Registers.h"
#include "smemguard/ABI.h"
#include "smemguard/Support/Target.h"
#include "smemguard/Support/Unit.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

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

/// The most 32-bit registers that the function keeps alive at once. ptxas needs
/// up to a tenth fewer, and may take more if it sees a use for them.
static unsigned estimateRegisters(const ProofContext &Ctx,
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

void RegisterLimits::measure(const ProofContext &Ctx) {
  Estimates[&Ctx.function()] = estimateRegisters(Ctx, Where);
}

unsigned RegisterLimits::estimate(Function &F) {
  if (!Estimates.contains(&F)) {
    DominatorTree DT(F);
    LoopInfo LI(DT);
    measure(ProofContext(F, DT, LI));
  }
  return Estimates[&F];
}

/// A multiprocessor has 64K registers, in four banks, given out eight at a
/// time. So the limit steps up each time a block loses this many threads.
static constexpr unsigned ThreadStep = 128;
/// A block of this many threads launches however many registers each takes.
static constexpr unsigned AlwaysFit = 256;

void RegisterLimits::noteEntryTest(const EntryTest &Test,
                                   const ProofContext &Ctx) {
  unsigned Threads = 1024;
  while (Threads > AlwaysFit && !Test.admits(Threads - ThreadStep + 1, Ctx))
    Threads -= ThreadStep;
  MostThreads[&Ctx.function()] = Threads;
}

using Calls = SmallVector<const CallBase *>;

static Calls callsIn(const Reach &R) {
  Calls Found;
  for (const Function *F : R.Functions)
    for (const Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        Found.push_back(Call);
  return Found;
}

/// Whether \p Call stands for PTX instructions, and calls no function.
static bool isInstruction(const CallBase *Call) {
  return Call->isInlineAsm() || isa<IntrinsicInst>(Call);
}

/// The linker refuses a kernel with a limit that calls a function compiled
/// without one. ptxas passes the limit on to private functions alone.
static bool callsLinkedCode(const CallBase *Call) {
  if (isInstruction(Call))
    return false;
  const Function *Callee = Call->getCalledFunction();
  return !Callee || !(Callee->hasLocalLinkage() || isSystemCall(*Callee) ||
                      isOurs(*Callee));
}

/// With fewer registers than this ptxas cannot spill, but gives up: wgmma and
/// its like want all their operands in registers at once.
static unsigned fewestRegisters(const Calls &All) {
  constexpr unsigned Reserved = 26;
  unsigned Widest = 0;
  for (const CallBase *Call : make_filter_range(All, isInstruction)) {
    const DataLayout &DL = Call->getDataLayout();
    unsigned Inputs = 0;
    for (const Value *Arg : Call->args())
      if (!isa<Constant>(Arg))
        Inputs += registersFor(Arg->getType(), DL);
    unsigned Outputs = registersFor(Call->getType(), DL);
    // Next to many results, the inputs are those again and a few more.
    Widest = std::max(Widest, Outputs * 2 > Inputs ? Outputs : Inputs);
  }
  return Widest + Reserved;
}

static bool multipliesMatrices(const CallBase *Call) {
  const Value *Callee = Call->getCalledOperand();
  auto *Asm = dyn_cast<InlineAsm>(Callee);
  return Asm ? Asm->getAsmString().contains("mma.")
             : isa<IntrinsicInst>(Call) && Callee->getName().contains(".mma.");
}

static unsigned registersEach(unsigned Threads) {
  return alignDown(65536 / Threads, 8);
}

/// The largest block, up to \p Threads, whose threads can each have
/// \p Registers.
static unsigned largestBlock(unsigned Registers, unsigned Threads = 1024) {
  while (Threads > AlwaysFit && Registers > registersEach(Threads))
    Threads -= ThreadStep;
  return Threads;
}

static void addSpare(Function &Kernel, unsigned Threads) {
  ValueToValueMapTy Map;
  Function *Spare = CloneFunction(&Kernel, Map);
  Spare->setName(SMEMGUARD_SPARE_PREFIX + Kernel.getName());
  Spare->setComdat(nullptr);
  Spare->removeFnAttr("nvvm.maxnreg");
  Spare->addFnAttr("nvvm.maxntid", std::to_string(Threads));
  if (Spare->isDiscardableIfUnused())
    appendToCompilerUsed(*Kernel.getParent(), Spare);
}

void RegisterLimits::limit(Function &Kernel) {
  Reach R = Graph.from(Kernel);
  Calls All = callsIn(R);
  if (Kernel.hasFnAttribute("nvvm.maxntid") ||
      Kernel.hasFnAttribute("nvvm.reqntid") ||
      (!isWholeProgram(*Kernel.getParent()) && any_of(All, callsLinkedCode)))
    return;
  unsigned Possible = largestBlock(fewestRegisters(All));
  unsigned Own = Kernel.getFnAttributeAsParsedInteger("nvvm.maxnreg");
  unsigned Estimate = 0;
  for (Function *F : R.Functions)
    if (!F->hasOptNone()) // Such code kept its values on the stack.
      Estimate = std::max(Estimate, estimate(*F));
  // ptxas loads matrices far ahead, into registers that the IR does not show.
  if (any_of(All, multipliesMatrices))
    Estimate *= 2;
  // Once there is a spare, spills are all that is left to fear.
  unsigned Needed = Estimate * 9 / 10;
  if (Needed > registersEach(1024))
    Needed = Estimate * 4 / 3;
  unsigned Admitted = std::min(Possible, MostThreads.lookup_or(&Kernel, 1024));
  unsigned Threads = Own ? largestBlock(Own) : largestBlock(Needed, Admitted);
  if (Threads < Possible)
    addSpare(Kernel, Possible);
  // ptxas takes a number of registers as an invitation to use them all.
  if (!Own && Threads == 1024)
    Kernel.addFnAttr("nvvm.maxntid", "1024");
  else if (!Own && Threads > AlwaysFit)
    Kernel.addFnAttr("nvvm.maxnreg", std::to_string(registersEach(Threads)));
}
