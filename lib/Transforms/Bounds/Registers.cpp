//===- Registers.cpp - Keep checked kernels launchable --------------------===//
//
// Only ptxas knows how many registers a kernel took without checks, so no
// launch may depend on a guess. The kernel is held to what the largest launch
// allows. If by an estimate that makes it spill, it gets a roomy copy, which
// the host runtime launches in its stead wherever that fits.
//
// A kernel's limit passes to its private callees alone, and the device linker
// refuses it if any other callee takes more. So code on either side of a link
// gets a limit that holds for one function only.
//
//===----------------------------------------------------------------------===//

#include "Registers.h"
#include "Carried.h"
#include "Pressure.h"
#include "Waits.h"
#include "smemguard/Analysis/LaunchNeed.h"
#include "smemguard/Support/SourceLoc.h"
#include "smemguard/Support/Target.h"
#include "smemguard/Support/Unit.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace smemguard;

void RegisterLimits::measure(const ProofContext &Ctx) {
  // Unoptimised code kept its values on the stack.
  if (const Function &F = Ctx.function(); !F.hasOptNone())
    Needs[&F] = {estimateRegisters(Ctx, Where),
                 carriedRegisters(F, Ctx.loops())};
}

RegisterLimits::Need RegisterLimits::needOf(Function &F) {
  if (!F.hasOptNone() && !Needs.contains(&F)) {
    DominatorTree DT(F);
    LoopInfo LI(DT);
    measure(ProofContext(F, DT, LI));
  }
  return Needs.lookup(&F);
}

void RegisterLimits::noteEntryTest(const EntryTest &Test,
                                   const ProofContext &Ctx) {
  unsigned Threads = FullBlock;
  while (Threads > AlwaysFit && !Test.admits(Threads - ThreadStep + 1, Ctx))
    Threads -= ThreadStep;
  MostThreads[&Ctx.function()] = Threads;
}

static bool anyCall(const Reach &R, function_ref<bool(const CallBase &)> Test) {
  return any_of(R.Functions, [&](const Function *F) {
    return any_of(instructions(F), [&](const Instruction &I) {
      return isa<CallBase>(I) && Test(cast<CallBase>(I));
    });
  });
}

static bool callsLinkedCode(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  return !isInstruction(Call) &&
         !(Callee && (Callee->hasLocalLinkage() || isSystemCall(*Callee) ||
                      Callee->getName() == "__nvvm_reflect"));
}

/// Whether an intrinsic's name or inline PTX in \p R holds \p Text.
static bool mentions(const Reach &R, StringRef Text) {
  return anyCall(R, [&](const CallBase &Call) {
    return instructionText(Call).contains(Text);
  });
}

/// \p Registers is what \p Kernel itself is about to be held to.
static Function &addRoomyCopy(Function &Kernel, unsigned Registers) {
  ValueToValueMapTy Map;
  Function *Copy = CloneFunction(&Kernel, Map);
  Copy->setName(SMEMGUARD_ROOMY_PREFIX + Kernel.getName());
  Copy->setComdat(nullptr);
  if (Copy->isDiscardableIfUnused())
    appendToCompilerUsed(*Kernel.getParent(), Copy);
  OptimizationRemarkEmitter(&Kernel, nullptr).emit([&] {
    return OptimizationRemarkAnalysis("smemguard", "RoomyCopy", &Kernel)
           << "the kernel is held to " << ore::NV("Registers", Registers)
           << " registers; where it fits, the host runtime launches "
           << Copy->getName();
  });
  return *Copy;
}

/// The largest block that the kernel of \p R is likely to take without spills.
unsigned RegisterLimits::likelyBlock(const Reach &R) {
  unsigned Estimate = 0;
  for (Function *F : R.Functions)
    Estimate = std::max(Estimate, needOf(*F).Likely);
  // ptxas loads matrices far ahead, into registers that the IR does not show.
  if (mentions(R, "mma."))
    Estimate *= 2;
  if (Estimate * 9 / 10 <= registersEach(FullBlock))
    return FullBlock;
  return mostThreads(Estimate * 4 / 3,
                     MostThreads.lookup_or(R.Functions.front(), FullBlock));
}

/// The abi::Cooperation of the kernel of \p R, if its blocks may wait for each
/// other. \p CallsOut is whether it may run code of another unit.
std::optional<uint32_t> RegisterLimits::cooperation(const Reach &R,
                                                    bool CallsOut) {
  Function &Kernel = *R.Functions.front();
  // A library sizes its grids to fit, or waits for earlier blocks only.
  bool Polls = isUserFile(M, locate(Kernel).File) &&
               any_of(R.Functions, [&](Function *F) {
                 return !isOurs(*F) && mayPoll(*F, Where);
               });
  // The driver passes the barrier of a cooperative grid in %envreg.
  if (!Polls && !CallsOut && !isCooperative(Kernel) && !mentions(R, "envreg"))
    return std::nullopt;
  uint32_t Flags = 0;
  // CUDA promises no plain launch that its blocks run at once. A heavy kernel
  // is not made to spill on the chance that it counts on that.
  if (Polls && likelyBlock(R) == FullBlock)
    Flags |= abi::InAnyLaunch;
  if (Kernel.hasFnAttribute("nvvm.cluster_dim") || mentions(R, "cluster"))
    Flags |= abi::InClusters;
  return Flags;
}

void RegisterLimits::limitKernel(Function &Kernel, const Reach &R,
                                 RegisterMode Mode) {
  unsigned Fewest = 0;
  for (Function *F : R.Functions)
    // A pointer may not be able to reach all the functions that we fear it
    // does.
    Fewest =
        std::max({Fewest, fewestRegisters(*F),
                  F == &Kernel || !R.CallsIndirectly ? needOf(*F).Least : 0});
  bool Linked = !isWholeProgram(M) && anyCall(R, callsLinkedCode);
  std::optional<uint32_t> WholeGrid =
      cooperation(R, Linked && Mode == RegisterMode::All);
  std::optional<unsigned> Declared = declaredLimit(Kernel);
  unsigned Given = Declared.value_or(Ptxas.Kernel);
  unsigned Threads = WholeGrid ? FullProcessor : largestBlock(Kernel);
  unsigned Safe = std::min(Given, registersEach(mostThreads(Fewest, Threads)));
  unsigned Roomy =
      Declared ? Given : std::min(Given, registersEach(likelyBlock(R)));

  if (Safe < Roomy) {
    Function &Copy = addRoomyCopy(Kernel, Safe);
    // A limit on one body is not given for speed, as ptxas may warn of it.
    if (!Linked)
      holdKernel(Copy, Roomy, LimitForm::BlockSize);
    if (WholeGrid)
      appendToUsed(M, recordCooperation(Kernel, *WholeGrid));
  }
  bool IsHeld = holdKernel(Kernel, Safe,
                           Linked         ? LimitForm::BodyOnly
                           : Safe < Roomy ? LimitForm::Number
                                          : LimitForm::BlockSize);

  for (Function *Callee : drop_begin(R.Functions)) {
    Ceilings[Callee] = std::min(Safe, Ceilings.lookup_or(Callee, Safe));
    if (Linked && IsHeld)
      AcrossLink.insert(Callee);
  }
}

void RegisterLimits::apply(const SharedVariables &Vars, const Options &Opts,
                           function_ref<bool(Function &)> IsChanged) {
  RegisterMode Mode = Opts.registerMode(M);
  if (Mode == RegisterMode::None)
    return;
  Reachability Graph(M, Vars);
  for (Function *Kernel : Graph.kernels())
    if (Reach R = Graph.from(*Kernel);
        any_of(make_pointee_range(R.Functions), IsChanged))
      limitKernel(*Kernel, R, Mode);

  // What other units can call must suit any kernel, and can have no copy.
  SetVector<Function *> Exported;
  for (Function &F : M)
    if (Mode == RegisterMode::All && !F.isDeclaration() && !isKernel(F) &&
        Origins::hasUnseenCallers(F))
      Exported.insert(&F);
  for (unsigned I = 0; I != Exported.size(); ++I)
    Exported.insert_range(Graph.calledIn(*Exported[I]));
  unsigned ForAny = Opts.FunctionRegisters ? Opts.FunctionRegisters
                                           : registersEach(FullProcessor);

  AcrossLink.insert_range(Exported);
  for (Function *F : AcrossLink) {
    if (isKernel(*F) || !(IsChanged(*F) || isOurs(*F)))
      continue;
    // ptxas refuses a callee whose limit is above its kernel's.
    unsigned Limit = Ceilings.lookup_or(F, MostRegisters);
    if (Exported.contains(F))
      Limit =
          std::min({Limit, Ptxas.Function,
                    std::max({ForAny, fewestRegisters(*F), needOf(*F).Least})});
    if (Limit < MostRegisters)
      limitBody(*F, Limit);
  }
}
