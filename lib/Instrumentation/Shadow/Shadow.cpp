//===- Shadow.cpp - The checks that keep shadow memory --------------------===//

#include "Shadow.h"
#include "Bodies.h"
#include "Entry.h"
#include "Instrumentation/Prepare/Expose.h"
#include "Possible.h"
#include "ReadBack.h"
#include "smemguard/Analysis/Memory/Reachability.h"
#include "smemguard/IR/Names.h"
#include "smemguard/Support/Debug.h"
#include "smemguard/Support/Target.h"
#include "smemguard/Transforms/LinkRuntime.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

#define DEBUG_TYPE "shadow"

using namespace llvm;
using namespace smemguard;
using namespace smemguard::shadow;

STATISTIC(NumStamped, "Accesses that are checked for races");
STATISTIC(NumRepeating, "Kernels whose blocks repeat their accesses");
STATISTIC(NumPartlyRepeating, "Kernels whose blocks repeat only some");
STATISTIC(NumQuiet, "Accesses that no write can race with");

namespace {
/// Which functions have events, themselves or in what they call.
class Callees {
public:
  Callees(Module &M, const Notes &Users);
  /// Sets Callee and CallsUnknown.
  void classify(Event &E) const;

private:
  bool isUnknown(const CallBase &Call) const;

  SetVector<const Function *> WithEvents;
  bool PointersHaveEvents;
};

/// One kernel, with a copy of each function under it that has events.
class KernelChecker {
public:
  KernelChecker(Function &Kernel, const Notes &Users, const Callees &Graph,
                Instrumentation &Unit)
      : K(Kernel, Unit.Reporter), Users(Users), Graph(Graph), Opts(Unit.Opts) {}
  /// Adds the copies that have checks to \p Checked.
  void check(KernelNotes &Of, SmallVectorImpl<Function *> &Checked);

  KernelShadow K;

private:
  Function &addCopyOf(Function &F);
  /// Returns whether there is anything to check.
  bool plan();
  /// Drops \p Pattern if it does not hold.
  void applyPattern(std::unique_ptr<AccessPattern> &Pattern);

  const Notes &Users;
  const Callees &Graph;
  const Options &Opts;
  /// The kernel's comes first.
  std::deque<Body> Bodies;
  std::vector<Interval> Intervals;
};
} // namespace

bool Callees::isUnknown(const CallBase &Call) const {
  if (Call.isInlineAsm())
    return false;
  const Function *Callee = Call.getCalledFunction();
  if (!Callee)
    return PointersHaveEvents;
  // CUDA's device-side calls leave shared memory alone.
  return (callsOtherUnit(Call) && !Call.doesNotAccessMemory() &&
          !Callee->getName().ltrim('_').starts_with("cuda")) ||
         (Callee->isVarArg() && WithEvents.contains(Callee));
}

Callees::Callees(Module &M, const Notes &Users)
    : PointersHaveEvents(!isWholeProgram(M)) {
  for (Function &F : M)
    if (!isOurs(F) && any_of(instructions(F), [&](Instruction &I) {
          auto *Call = dyn_cast<CallBase>(&I);
          return !Users.eventOf(I).isEmpty() || involvesCluster(I) ||
                 (Call && isUnknown(*Call));
        }))
      WithEvents.insert(&F);
  for (unsigned N = 0; N != WithEvents.size(); ++N) {
    const Function *F = WithEvents[N];
    for (const User *U : F->users())
      if (auto *Call = dyn_cast<CallBase>(U))
        WithEvents.insert(Call->getFunction());
    if (isKernel(*F) || !F->hasAddressTaken() ||
        std::exchange(PointersHaveEvents, true))
      continue;
    for (const Function &Caller : M)
      if (any_of(instructions(Caller), [](const Instruction &I) {
            return isa<CallBase>(I) && cast<CallBase>(I).isIndirectCall();
          }))
        WithEvents.insert(&Caller);
  }
}

void Callees::classify(Event &E) const {
  auto *Call = dyn_cast<CallBase>(E.I);
  E.CallsUnknown = Call && isUnknown(*Call);
  if (Call && !E.CallsUnknown && WithEvents.contains(Call->getCalledFunction()))
    E.Callee = Call->getCalledFunction();
}

Function &KernelChecker::addCopyOf(Function &F) {
  Body &B = Bodies.emplace_back();
  B.F = &copyWithState(F);
  for (Instruction &I : instructions(B.F)) {
    Event E = Users.eventOf(I);
    Graph.classify(E);
    K.InCluster |= involvesCluster(I);
    K.CallsUnknown |= E.CallsUnknown;
    if (isa<ReturnInst>(I) && &F == &K.Kernel)
      E.Orderings.push_back({Ordering::Exit, "return"});
    for (const Ordering &O : E.Orderings)
      E.HasRival |= O.Aligned && &F != &K.Kernel;
    if (!E.isEmpty())
      B.At[&I] = &B.Events.emplace_back(std::move(E));
  }
  K.HasFence |= hasFence(B);
  return *B.F;
}

bool KernelChecker::plan() {
  SmallBitVector Async;
  bool Unbounded = K.InCluster, HasFinerSync = K.InCluster;
  Align Granule(4);
  for (Body &B : Bodies) {
    Async |= asynchronousVariables(B);
    for (Event &E : B.Events) {
      Unbounded |= !E.Matrices.empty();
      HasFinerSync |= !E.Matrices.empty();
      for (DataAccess &A : E.Accesses)
        if (A.writes() && (A.Bytes || A.Count))
          Granule =
              commonAlignment(std::min(Granule, A.Alignment),
                              A.Bytes | (A.Count && !A.Async ? A.Scale : 0));
    }
    if (Opts.Uninit && hasTaintUses(B, Users))
      K.Plan |= KeepsTaints;
  }
  K.Plan |= Log2(Granule);
  if (!Opts.Races)
    return K.keeps(KeepsTaints);

  Intervals = findIntervals(Bodies.front(), Async);
  if (!K.InCluster)
    dropUnfencedAtomics(Bodies.front());
  bool ChecksBarriers = false;
  for (Body &B : Bodies)
    for (Event &E : B.Events) {
      ChecksBarriers |=
          E.HasRival || E.CallsUnknown ||
          any_of(E.Orderings, [](const Ordering &O) {
            auto *Mask = O.K == Ordering::WarpBarrier
                             ? dyn_cast_or_null<ConstantInt>(O.Operand->Base)
                             : nullptr;
            return O.K == Ordering::WarpBarrier &&
                   !(Mask && Mask->isMinusOne());
          });
      HasFinerSync |= any_of(E.Orderings, [](const Ordering &O) {
        return !is_contained({Ordering::BlockBarrier, Ordering::Fence,
                              Ordering::Exit, Ordering::Unknown},
                             O.K);
      });
      if (!E.Matrices.empty())
        K.Plan |= KeepsWriters | KeepsReaders;
      for (DataAccess &A : E.Accesses) {
        // A peer's access, or a matrix, may be to any variable at any time.
        if (Unbounded)
          A.MeetsWrites = A.MeetsReads = true;
        ++(isStamped(A) ? NumStamped : NumQuiet);
        if (isStamped(A))
          K.Plan |=
              A.writes() ? KeepsWriters : Plan(KeepsWriters | KeepsReaders);
      }
    }
  if (K.keeps(KeepsWriters) && (HasFinerSync || Async.any()))
    K.Plan |= KeepsClocks;
  return ChecksBarriers || K.keeps(KeepsWriters) || K.keeps(KeepsTaints);
}

void KernelChecker::applyPattern(std::unique_ptr<AccessPattern> &Pattern) {
  Body &Own = Bodies.front();
  // It knows nothing of callees or of other blocks.
  if (Bodies.size() > 1 || K.InCluster || K.CallsUnknown)
    Pattern.reset();
  if (!Pattern)
    return;
  ++(Pattern->isWhole() ? NumRepeating : NumPartlyRepeating);
  LLVM_DEBUG(if (Pattern->MostThreads) dbgs()
             << K.Kernel.getName() << ": threads keep apart up to "
             << Pattern->MostThreads << '\n');
  K.KnownPlan = (K.Plan & ~KeepsReaders) | IsKnown;
  for (Event &E : Own.Events)
    for (DataAccess &A : E.Accesses) {
      A.Fork = Pattern->forkOf(A);
      if (Pattern->isWhole())
        continue;
      A.Repeats = Pattern->repeats(A) && A.isSimple();
      if (A.Repeats || !isStamped(A))
        continue;
      LLVM_DEBUG(dbgs() << "always checked: " << *A.I << '\n');
      K.KnownPlan |= A.writes() ? 0 : KeepsReaders;
    }
}

static void forgetPromises(Function &F) {
  for (auto Kind : {Attribute::Memory, Attribute::WillReturn, Attribute::NoSync,
                    Attribute::Speculatable})
    F.removeFnAttr(Kind);
  F.setConvergent();
}

void KernelChecker::check(KernelNotes &Of,
                          SmallVectorImpl<Function *> &Checked) {
  Function &Kernel = K.Kernel;
  K.Recovers = Opts.Recover;
  Function &First = addCopyOf(Kernel);
  DenseMap<Function *, Function *> Copies;
  for (size_t N = 0; N != Bodies.size(); ++N)
    for (Event &E : Bodies[N].Events)
      if (E.Callee && !Copies.contains(E.Callee))
        Copies[E.Callee] = &addCopyOf(*E.Callee);
  for (Body &B : Bodies)
    settleAtomics(B, K.HasFence);
  bool IsNeeded = plan();
  LLVM_DEBUG(dbgs() << Kernel.getName() << ": plan " << K.Plan << '\n');
  if (!IsNeeded) {
    for (Body &B : Bodies)
      B.F->eraseFromParent();
    return;
  }

  applyPattern(Of.Pattern);
  if (!Of.Pattern || !Of.Pattern->isWhole())
    planReadBack(Bodies.front(), Intervals, K);
  for (Body &B : Bodies) {
    ShadowCode Code(K, B.F == &First ? startClock(K, First) : stateOf(*B.F));
    discourageUnrolling(B);
    if (K.keeps(KeepsTaints))
      checkTaints(B, Users, Code);
    if (K.keeps(KeepsWriters)) {
      checkRaces(B, Code);
      checkPossible(B, Code);
    }
    followOrder(B, Code, Opts.Races);
    for (Event &E : B.Events)
      if (E.Callee)
        callWithState(*cast<CallBase>(E.I), *Copies[E.Callee], Code.S);
    forgetPromises(*B.F);
    Checked.push_back(B.F);
  }
  emitEntry(K, First, Of.Variables, Of.Pattern.get());
  forgetPromises(Kernel);
}

ShadowChecker::ShadowChecker(Module &M, ModuleAnalysisManager &AM,
                             ArrayRef<Subject> Subjects, const Origins &Where,
                             const Exemptions &Exempt, Instrumentation &Unit)
    : M(M), Unit(Unit) {
  const Reachability &Graph = AM.getResult<ReachabilityAnalysis>(M);
  for (const Subject &Work : Subjects) {
    Users.take(*Work.F, Unit.Vars, Where, Exempt);
    if (!isKernel(*Work.F))
      continue;
    auto Variables = Graph.from(*Work.F).Variables;
    erase_if(Variables, [](const SharedVariable *Var) {
      return Var->Global->hasMetadata(names::Unread);
    });
    if (!Variables.empty())
      Kernels[Work.F] = {
          Variables,
          AccessPattern::of(*Work.F, Users, Unit.Opts.Races, Unit.Opts.Uninit)};
  }
}

void ShadowChecker::run() {
  Callees Graph(M, Users);
  SmallVector<Function *> Checked;
  bool InCluster = false, MayRecurse = !recursiveFunctions(M).empty();
  for (auto &[Kernel, Of] : Kernels) {
    if (!canDuplicateBody(*Kernel)) {
      M.getContext().diagnose(DiagnosticInfoUnsupported(
          *Kernel,
          "smemguard: races and unwritten values are not checked in this "
          "kernel, because its body cannot be copied, as when inline PTX "
          "declares a name outside braces",
          Kernel->getSubprogram(), DS_Warning));
      continue;
    }
    KernelChecker Checker(*Kernel, Users, Graph, Unit);
    Checker.check(Of, Checked);
    InCluster |= Checker.K.InCluster;
    MayRecurse |= Checker.K.CallsUnknown;
    Unit.FAM.invalidate(*Kernel, PreservedAnalyses::none());
  }
  Kernels.clear();
  for (Function &F : M)
    Notes::erase(F);
  if (Checked.empty())
    return;
  linkShadowRuntime(M, InCluster);
  if (MayRecurse) {
    Constant *Zero = ConstantInt::get(Type::getInt8Ty(M.getContext()), 0);
    appendToUsed(M, new GlobalVariable(M, Zero->getType(), /*isConstant=*/false,
                                       GlobalValue::WeakAnyLinkage, Zero,
                                       SMEMGUARD_RECURSES_SYMBOL));
  }
  isolateExchanges(Checked);

  // What the optimiser has yet to run would leave the clocks in memory.
  FunctionPassManager CleanUp;
  CleanUp.addPass(SROAPass(SROAOptions::PreserveCFG));
  CleanUp.addPass(EarlyCSEPass());
  CleanUp.addPass(InstCombinePass());
  CleanUp.addPass(SimplifyCFGPass());
  CleanUp.addPass(EarlyCSEPass());
  for (Function *F : Checked) {
    Unit.FAM.invalidate(*F, PreservedAnalyses::none());
    if (!F->hasOptNone())
      CleanUp.run(*F, Unit.FAM);
  }
}
