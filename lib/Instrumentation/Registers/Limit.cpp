//===- Limit.cpp - Writes the limits on registers -------------------------===//
//
// A kernel's .maxnreg passes to its private callees alone, and the device
// linker refuses the kernel if any other callee takes more. So where calls
// cross units, each body gets a limit of its own.
//
//===----------------------------------------------------------------------===//

#include "EntryPoints.h"
#include "Ptxas.h"
#include "smemguard/Analysis/Analyses.h"
#include "smemguard/Analysis/Memory/Reachability.h"
#include "smemguard/Analysis/Sync/Sync.h"
#include "smemguard/IR/InlineAsm.h"
#include "smemguard/IR/Names.h"
#include "smemguard/IR/Tuple.h"
#include "smemguard/Instrumentation/Registers.h"
#include "smemguard/Support/Debug.h"
#include "smemguard/Support/Target.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

#define DEBUG_TYPE "registers"

using namespace llvm;
using namespace smemguard;

STATISTIC(NumUnmeasured, "Entry points whose registers were not measured");

/// With this many a multiprocessor holds all the threads that it can.
static constexpr unsigned FullOccupancy = 32;

/// The most registers at which as many warps fit as do at \p Registers. Each
/// lane of a multiprocessor's quarter has 512, given out eight at a time.
static unsigned topOfStep(unsigned Registers) {
  assert(Registers && "a kernel takes at least one register");
  unsigned Warps = 512 / alignTo(Registers, 8);
  return std::clamp<unsigned>(alignDown(512 / Warps, 8), FullOccupancy,
                              MostRegisters);
}

bool smemguard::fillsItsStep(const Function &F) {
  const MDNode *Node = F.getMetadata(names::Registers);
  unsigned Stock = Node ? TupleReader(*Node).number() : 0;
  return Stock && Stock == topOfStep(Stock);
}

static unsigned chooseLimit(Function &Entry, const Reach &R,
                            const Options &Opts, const Ptxas &Assembler) {
  unsigned Stock = 0;
  std::string Reason = "it was added after the module was measured";
  if (const MDNode *Node = Entry.getMetadata(names::Registers)) {
    TupleReader In(*Node);
    Stock = In.number();
    Reason = In.text();
  }
  // Too high a limit on a function would break the link of another unit's
  // kernel.
  if (!isKernel(Entry) && !Assembler.knowsOptions()) {
    Stock = 0;
    Reason = "the options of ptxas are not known";
  }
  unsigned Limit = Stock ? topOfStep(Stock) : FullOccupancy;
  if (!Stock && any_of(R.Functions, [](Function *F) {
        return any_of(instructions(F), needsManyRegisters);
      }))
    Limit = MostRegisters;
  if (Opts.FunctionRegisters && !isKernel(Entry))
    Limit = Opts.FunctionRegisters;
  // A limit in the PTX overrides the user's, unless that was overridden anyway.
  unsigned Given = Entry.getFnAttributeAsParsedInteger(
      "nvvm.maxnreg",
      isKernel(Entry) ? Assembler.kernelLimit() : Assembler.functionLimit());
  if (Stock <= Given || Entry.hasFnAttribute("nvvm.maxnreg"))
    Limit = std::min(Limit, Given);

  NumUnmeasured += !Stock;
  LLVM_DEBUG(dbgs() << Entry.getName() << ": takes " << Stock << ", given "
                    << Given << ", limit " << Limit << '\n');
  OptimizationRemarkEmitter(&Entry, nullptr).emit([&] {
    OptimizationRemarkAnalysis Remark("smemguard", "Registers", &Entry);
    Remark << "'" << sourceName(Entry) << "' is limited to "
           << ore::NV("Limit", Limit) << " registers; ";
    return Stock
               ? Remark << "without checks it takes " << ore::NV("Stock", Stock)
               : Remark << "it was not measured, because " << Reason;
  });
  return Limit;
}

/// This is the limit of nvcc's __local_maxnreg__, for which LLVM has no
/// attribute.
static void limitBody(Function &F, unsigned Registers) {
  IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  CallInst *Pragma =
      emitPTX(B, ".pragma \"local_maxnreg " + Twine(Registers) + "\";");
  // ptxas refuses two in one function.
  Pragma->setCannotDuplicate();
  F.removeFnAttr(Attribute::AlwaysInline);
  F.addFnAttr(Attribute::NoInline);
}

static bool callsLinkedCode(const Function *F) {
  return any_of(instructions(F), [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || Call->isInlineAsm())
      return false;
    const Function *Callee = Call->getCalledFunction();
    return !Callee || callsOtherUnit(*Call) ||
           !(Callee->isDeclaration() || Callee->hasLocalLinkage());
  });
}

void smemguard::limitRegisters(Module &M, ModuleAnalysisManager &AM,
                               const Options &Opts) {
  if (Opts.registerMode(M) == RegisterMode::None)
    return;
  // The optimiser may have removed a measured kernel's last access.
  FunctionSet Entries = entryPoints(M, AM, Opts);
  for (Function &F : M)
    if (isKernel(F) && F.hasMetadata(names::Registers))
      Entries.insert(&F);

  Ptxas Assembler(Opts);
  const Reachability &Graph = AM.getResult<ReachabilityAnalysis>(M);
  // ptxas refuses a callee whose limit is above that of its kernel.
  MapVector<Function *, unsigned> Least;
  DenseSet<Function *> ByBody;
  for (Function *Entry : Entries) {
    Reach R = Graph.from(*Entry);
    unsigned Limit = chooseLimit(*Entry, R, Opts, Assembler);
    for (Function *F : R.Functions) {
      unsigned &Lowest = Least.try_emplace(F, Limit).first->second;
      Lowest = std::min(Lowest, Limit);
    }
    if (!isKernel(*Entry) ||
        (!isWholeProgram(M) && any_of(R.Functions, callsLinkedCode)))
      ByBody.insert_range(R.Functions);
    // Under launch bounds alone, ptxas may take 32 once it has to spill.
    else if (Limit < MostRegisters || Entry->hasFnAttribute("nvvm.maxntid"))
      Entry->addFnAttr("nvvm.maxnreg", std::to_string(Limit));
  }
  for (auto [F, Limit] : Least)
    if (ByBody.contains(F) && Limit < MostRegisters &&
        Limit != F->getFnAttributeAsParsedInteger("nvvm.maxnreg"))
      limitBody(*F, Limit);
}
