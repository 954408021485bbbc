//===- Orderings.cpp - Synchronisation with its operands ------------------===//

#include "smemguard/Analysis/Sync/Orderings.h"
#include "Analysis/PTX/InlinePTX.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace smemguard;
using namespace smemguard::ptx;

namespace {
/// The words of an opcode, without what follows `::`.
struct Words {
  explicit Words(const Step &S) : List(wordsOf(S.Opcode)) {
    for (StringRef &Word : List)
      Word = Word.split("::").first;
  }
  bool has(StringRef Word) const { return is_contained(List, Word); }
  StringRef first() const { return List.empty() ? "" : List.front(); }

  SmallVector<StringRef, 8> List;
};
} // namespace

/// An intrinsic's operands are given the places that they have in PTX.
static SmallVector<Step, 1> stepsOf(Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  if (Call && Call->isInlineAsm())
    return inlineSteps(*Call);
  StringRef Name = Call && Call->getIntrinsicID()
                       ? Intrinsic::getBaseName(Call->getIntrinsicID())
                       : "";
  if (!Name.consume_front("llvm.nvvm."))
    return {};
  Step S{Name.str(), {}, {}, SmallVector<Guard, 1>()};
  if (!I.getType()->isVoidTy())
    S.Values.emplace_back();
  for (Value *Argument : Call->args()) {
    Term T = Term::of(Argument);
    if (Argument->getType()->isPointerTy())
      T.Form = formOf(*Argument);
    (Argument->getType()->isPointerTy() ? S.Addresses : S.Values).push_back(T);
  }
  return {S};
}

static std::optional<SyncOperand> operand(ArrayRef<Term> Terms, unsigned N) {
  if (N >= Terms.size() || !Terms[N].Known ||
      (Terms[N].Base && !Terms[N].Base->getType()->isIntOrPtrTy()))
    return std::nullopt;
  return SyncOperand{Terms[N].Base, Terms[N].Offset};
}

static std::optional<SyncOperand> mbarrierOf(const Step &S) {
  std::optional<SyncOperand> Object = operand(S.Addresses, 0);
  if (!Object || !Object->Base)
    return std::nullopt;
  SmallVector<StringRef, 8> All = wordsOf(S.Opcode);
  Object->Form = S.Addresses[0].Form.value_or(
      is_contained(All, "shared::cluster") ? AddressForm::Cluster
      : Words(S).has("shared")             ? AddressForm::Shared
                                           : AddressForm::Generic);
  Object->Rank = S.Addresses[0].Rank;
  return Object;
}

static Ordering barrierOf(const Step &S, Sync Does, bool IsIntrinsic) {
  Words W(S);
  bool Waits = Does.Effects & Sync::Waits;
  if (Does.Among == Sync::Warp)
    return {Ordering::WarpBarrier, "__syncwarp", {}, operand(S.Values, 0)};
  if (Does.Among == Sync::Cluster)
    return Waits ? Ordering{Ordering::ClusterWait, "barrier.cluster.wait"}
                 : Ordering{Ordering::ClusterArrival, "barrier.cluster.arrive"};
  // A reduction has a result first, and a predicate last.
  bool Reduces = W.has("red");
  if (Waits && S.Values.size() == (Reduces ? 3 : 1)) {
    Ordering O{Ordering::BlockBarrier, "__syncthreads"};
    O.Aligned = IsIntrinsic && W.has("aligned");
    return O;
  }
  return {Waits ? Ordering::NamedBarrier : Ordering::NamedArrival,
          Waits ? "bar.sync" : "bar.arrive",
          {},
          operand(S.Values, Reduces)};
}

static void addAtomic(SmallVectorImpl<Ordering> &Out, bool Reads, bool Writes,
                      bool Acquires, bool Releases) {
  if (Writes)
    Out.emplace_back(Ordering{Ordering::Release, "atomic"}).Relaxed = !Releases;
  if (Reads)
    Out.emplace_back(Ordering{Ordering::Acquire, "atomic"}).Relaxed = !Acquires;
}

static void addQueue(SmallVectorImpl<Ordering> &Out, const Step &S, Sync Does) {
  if (!S.Addresses.empty()) {
    Out.push_back({Does.By == Sync::Copy ? Ordering::CopiesArrival
                                         : Ordering::MBarrierArrival,
                   "mbarrier.arrive", Does.By, std::nullopt, mbarrierOf(S)});
    return;
  }
  if (Does.By == Sync::TensorCore)
    return;
  bool Commits = Does.Effects & Sync::Commits;
  if (Commits)
    Out.push_back({Ordering::Commit, "commit_group", Does.By});
  if (Does.Effects & Sync::Completes)
    Out.push_back({Ordering::Complete,
                   Does.By == Sync::Copy       ? "cp.async.wait_group"
                   : Does.By == Sync::BulkCopy ? "cp.async.bulk.wait_group"
                                               : "wgmma.wait_group",
                   Does.By, Commits ? SyncOperand() : operand(S.Values, 0)});
}

static void addStep(SmallVectorImpl<Ordering> &Out, const Step &S,
                    bool IsIntrinsic) {
  Sync Does = syncOfOpcode(S.Opcode);
  Words W(S);
  // Only in a kernel does ret end the thread.
  if ((Does.Effects & Sync::Jumps) || W.first() == "ret") {
    Out.push_back({Ordering::Unknown, "inline PTX"});
  } else if (Does.Effects & Sync::Exits) {
    Out.push_back({Ordering::Exit, "exit"});
  } else if (Does.Effects & (Sync::Commits | Sync::Completes)) {
    addQueue(Out, S, Does);
  } else if (Does.Effects & Sync::Polls) {
    Out.push_back({Ordering::MBarrierWait, "mbarrier.try_wait", Does.By,
                   W.has("parity") ? operand(S.Values, 1) : std::nullopt,
                   mbarrierOf(S)});
    Out.back().Relaxed = !(Does.Effects & Sync::Orders);
  } else if (Does.By == Sync::MBarrier && (Does.Effects & Sync::Arrives)) {
    Out.push_back({Ordering::MBarrierArrival, "mbarrier.arrive", Does.By,
                   std::nullopt, mbarrierOf(S)});
    Out.back().Relaxed = !(Does.Effects & Sync::Orders);
  } else if ((Does.Effects & (Sync::Arrives | Sync::Waits)) &&
             Does.Among != Sync::Grid) {
    Out.push_back(barrierOf(S, Does, IsIntrinsic));
  } else if (Does.Effects == Sync::Orders && Does.By == Sync::Nothing) {
    if (W.has("proxy") && (W.has("async") || W.has("async_generic")))
      Out.push_back({Ordering::ProxyFence, "fence.proxy.async"});
    else if (!W.has("proxy"))
      Out.push_back({Ordering::Fence, "a fence"});
  } else if (!Does.Effects) {
    bool Both = W.has("acq_rel"), Acquires = Both || W.has("acquire"),
         Releases = Both || W.has("release");
    bool Updates = W.first() == "atom" || W.first() == "atomic";
    if (Updates || W.first() == "red" || Acquires || Releases ||
        W.has("relaxed") || W.has("volatile"))
      addAtomic(Out, Updates || W.first() == "ld",
                Updates || W.first() == "red" || W.first() == "st", Acquires,
                Releases);
  }
}

/// Whether what \p O works on is known.
static bool isUnderstood(const Ordering &O) {
  switch (O.K) {
  case Ordering::WarpBarrier:
  case Ordering::NamedArrival:
  case Ordering::NamedBarrier:
  case Ordering::Complete:
    return O.Operand.has_value();
  case Ordering::MBarrierArrival:
  case Ordering::MBarrierWait:
  case Ordering::CopiesArrival:
    return O.Object.has_value();
  default:
    return true;
  }
}

static void addPlain(SmallVectorImpl<Ordering> &Out, Instruction &I) {
  if (isa<FenceInst>(I))
    return Out.push_back({Ordering::Fence, "a fence"});
  AtomicOrdering Order = AtomicOrdering::NotAtomic;
  if (auto *Load = dyn_cast<LoadInst>(&I))
    Order = Load->getOrdering();
  else if (auto *Store = dyn_cast<StoreInst>(&I))
    Order = Store->getOrdering();
  else if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
    Order = Update->getOrdering();
  else if (auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I))
    Order = Swap->getMergedOrdering();
  else
    return;
  Value *Pointer = getLoadStorePointerOperand(&I);
  // That is how Clang spells atomicAdd and its like, which are relaxed.
  if (!Pointer && Order == AtomicOrdering::SequentiallyConsistent)
    Order = AtomicOrdering::Monotonic;
  if ((I.isAtomic() || I.isVolatile()) &&
      !(Pointer && isa<AllocaInst>(getUnderlyingObject(Pointer))))
    addAtomic(Out, !I.use_empty(), !isa<LoadInst>(I),
              isAcquireOrStronger(Order), isReleaseOrStronger(Order));
}

SmallVector<Ordering, 1> smemguard::orderingsOf(Instruction &I) {
  SmallVector<Ordering, 1> Out;
  addPlain(Out, I);
  SmallVector<Step, 1> Steps = stepsOf(I);
  bool IsIntrinsic = isa<IntrinsicInst>(I);
  bool GivesSuccess = I.getType()->isIntegerTy() &&
                      (IsIntrinsic || (!Steps.empty() &&
                                       Words(Steps.back()).first() == "selp" &&
                                       Steps.back().Values.size() == 4 &&
                                       Steps.back().Values[2].constant() == 0));
  for (const Step &S : Steps) {
    size_t First = Out.size();
    addStep(Out, S, IsIntrinsic);
    for (Ordering &O : drop_begin(Out, First)) {
      O.Polls = O.K == Ordering::MBarrierWait && GivesSuccess;
      // To take one of the others to have run only adds order.
      bool Counts = is_contained({Ordering::BlockBarrier, Ordering::WarpBarrier,
                                  Ordering::ClusterWait, Ordering::Exit},
                                 O.K);
      if (!isUnderstood(O) || (!S.When && Counts))
        O = {Ordering::Unknown, O.Name};
      else if (S.When)
        O.Guards = *S.When;
    }
  }
  return Out;
}

bool smemguard::involvesCluster(Instruction &I) {
  return any_of(stepsOf(I), [](const Step &S) {
    Sync Does = syncOfOpcode(S.Opcode);
    return Words(S).first() == "mapa" ||
           (Does.Among == Sync::Cluster && Does.By == Sync::Nothing);
  });
}

std::optional<SyncOperand> smemguard::multicastRanks(Instruction &I) {
  for (const Step &S : stepsOf(I)) {
    if (!isa<IntrinsicInst>(I) && !Words(S).has("multicast"))
      continue;
    auto *Mask = find_if(reverse(S.Values), [](const Term &T) {
                   return T.Base && T.Base->getType()->isIntegerTy(16);
                 }).base();
    if (!isa<IntrinsicInst>(I))
      return Mask == S.Values.begin() ? SyncOperand{nullptr, -1}
                                      : SyncOperand{Mask[-1].Base};
    // An intrinsic has a flag for it, which is the first of its flags.
    auto *Flag = find_if(S.Values, [](const Term &T) {
      return T.Base && T.Base->getType()->isIntegerTy(1);
    });
    if (Mask != S.Values.begin() && Flag != S.Values.end() &&
        Flag->constant() != 0)
      return SyncOperand{Mask[-1].Base};
  }
  return std::nullopt;
}
