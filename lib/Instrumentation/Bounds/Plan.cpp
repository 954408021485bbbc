//===- Plan.cpp - Decide how each site is made safe -----------------------===//
//
// First with no assumption, which gives the proved sites. Then with a test at
// the function's entry, and last with one before each loop that still has
// tests.
//
//===----------------------------------------------------------------------===//

#include "Plan.h"
#include "smemguard/Analysis/Sync/Sync.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;
using namespace smemguard;

/// Each loop that is tried takes a copy of the function's context.
static constexpr unsigned MaxLoops = 64, MaxLoopInstructions = 1000;

static bool isProvable(const BoundsSite &S) {
  return S.IsSubscript || !S.mayBeUnknown();
}

/// The sites whose test a proof might still remove.
static SmallVector<BoundsSite *> openSites(MutableArrayRef<BoundsSite> Sites) {
  SmallVector<BoundsSite *> Open;
  for (BoundsSite &S : Sites)
    if (isProvable(S) && S.verdict() == Verdict::InPlace)
      Open.push_back(&S);
  return Open;
}

/// Leaves of the part of \p S only the sides that it might cross.
static void dropProvedSides(BoundsSite &S, SiteProver &Plain) {
  Symbols &Terms = Plain.symbols();
  Polynomial Offset = Terms.exact(S.At.Offset);
  auto Holds = [&](const Polynomial &Goal) {
    auto Needed = Plain.ask(Goal, {S.A.I->getParent()});
    return Needed && Needed->empty();
  };
  if (S.Part.HasFloor && Holds(Offset - Terms.exact(S.Part.Start)))
    S.Part.HasFloor = false;
  if (!S.Part.HasFloor &&
      (!S.Part.End ||
       (!S.Bytes && Holds(Terms.exact(S.Part.End) - Offset - S.width()))))
    S.Part = {};
}

/// An address in an unknown array, as a base and a constant distance from it.
static std::pair<Value *, int64_t> unknownPosition(const BoundsSite &S) {
  Value *Base = S.A.Address;
  if (!Base->getType()->isPointerTy())
    return {Base, S.A.Displacement};
  const DataLayout &DL = S.A.I->getDataLayout();
  APInt Distance(DL.getIndexTypeSizeInBits(Base->getType()), 0);
  Base = Base->stripAndAccumulateConstantOffsets(DL, Distance, true);
  return {Base, Distance.getSExtValue() + S.A.Displacement};
}

static void proveOutright(MutableArrayRef<BoundsSite> Sites,
                          SiteProver &Plain) {
  std::map<std::tuple<Value *, Value *, AddressForm, Polynomial,
                      std::tuple<PartInfo *, Value *, Value *, bool>, Value *,
                      int64_t>,
           unsigned>
      Families;
  for (BoundsSite &S : Sites) {
    if (auto Needed = Plain.toAlign(S);
        Needed && Needed->empty() && Plain.underaligned(S).empty())
      S.Alignment = Verdict::Proved;
    auto Join = [&](auto Place, int64_t Distance) {
      if (!isInt<22>(Distance) || !isUInt<24>(S.width()))
        return;
      // One test of a swizzle's alignment speaks for whole periods further on.
      constexpr int64_t LongestPeriod = 1024;
      auto Key = std::tuple_cat(
          Place, std::make_tuple(
                     std::tuple(S.Part.Info.get(), S.Part.Start, S.Part.End,
                                S.Part.HasFloor),
                     S.Bytes, S.Period ? Distance & (LongestPeriod - 1) : 0));
      S.Family = Families.try_emplace(Key, Families.size() + 1).first->second;
      S.Distance = Distance;
    };
    if (!isProvable(S)) {
      if (auto [Base, Distance] = unknownPosition(S); S.From.Variables.empty())
        Join(std::tuple(S.At.Id, Base, S.A.Form, Polynomial()), Distance);
      continue;
    }
    if (S.Part.Info)
      dropProvedSides(S, Plain);
    if (auto Needed = Plain.toFit(S); Needed && Needed->empty())
      S.Range = Verdict::Proved;

    Polynomial Offset = Plain.symbols().modular(S.At.Offset);
    // Only the test of a cluster address overlooks its rank.
    Join(std::tuple(S.At.Id, nullptr, std::max(S.A.Form, AddressForm::Shared),
                    Offset.variablePart()),
         Offset.constantTerm());
  }
}

/// The counters and pointers that move by modest steps, and are checked against
/// an array in every iteration. Only their first values can be far from it.
static DenseMap<AtomId, Interval> findNearValues(ArrayRef<BoundsSite> Sites,
                                                 Prover &P) {
  const ProofContext &Ctx = P.context();
  Symbols &Terms = P.symbols();
  auto IsModest = [&](const Polynomial &Part) {
    return Terms.range(Part).fitsSigned(28);
  };
  DenseMap<AtomId, Interval> Near;
  for (const BoundsSite &S : Sites) {
    if (S.From.Flags || S.Bytes || !S.A.Guards.empty() || S.A.Lanes < 32)
      continue;
    Polynomial Offset = Terms.exact(S.At.Offset);
    for (AtomId Id : Offset.atoms()) {
      auto [Factor, Rest] = Offset.split(Id);
      std::optional<Recurrence> R = Terms[Id].K == Atom::Signed
                                        ? Ctx.recurrence(Terms[Id].V)
                                        : std::nullopt;
      if (!R || Terms[Id].Range.fitsSigned(30) ||
          !Ctx.runsEveryIteration(*S.A.I, *R) || !Factor.asConstant() ||
          !IsModest(Rest) ||
          !IsModest(Terms.modular(R->Next) - Polynomial::atom(Id)))
        continue;
      Interval First = Terms.range(Terms.exact(R->First));
      Near[Id] = {std::min<Interval::Number>(First.Low, -(1 << 29)),
                  std::max<Interval::Number>(First.High, 1 << 29)};
    }
  }
  return Near;
}

static void findReach(MutableArrayRef<BoundsSite> Sites,
                      uint64_t BoundsSite::*Reach, Prover &P, bool FaultsStop) {
  Symbols &Terms = P.symbols();
  DenseMap<AtomId, Interval> Near;
  if (FaultsStop)
    Near = findNearValues(Sites, P);
  auto RangeOf = [&](AtomId Id) { return Near.lookup_or(Id, Terms[Id].Range); };
  for (BoundsSite &S : Sites)
    if (isProvable(S) && S.verdict() != Verdict::Proved)
      for (Interval Range :
           {Interval::of(P.ranges().of(S.At.Offset)),
            Symbols::range(Terms.modular(S.At.Offset), RangeOf)})
        S.*Reach = std::min<Interval::Number>(S.*Reach,
                                              std::max(-Range.Low, Range.High));
}

/// Threads may take different copies of a loop, so nothing in it may need them
/// together.
static bool canCopy(const Loop &L) {
  size_t Size = 0;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      if (++Size > MaxLoopInstructions || I.isVolatile() ||
          involvesOtherLanes(I))
        return false;
  return true;
}

/// If \p Block runs in every iteration of \p L or in none, on what that
/// depends.
static std::optional<Switches> switchesOf(BasicBlock *Block, const Loop &L,
                                          const DominatorTree &DT) {
  Switches Found;
  while (!DT.dominates(Block, L.getLoopLatch())) {
    BasicBlock *From = Block->getSinglePredecessor();
    auto *Branch = From ? dyn_cast<BranchInst>(From->getTerminator()) : nullptr;
    if (!Branch || !Branch->isConditional() ||
        !L.isLoopInvariant(Branch->getCondition()))
      return std::nullopt;
    Found.push_back({Branch->getCondition(), Branch->getSuccessor(0) == Block});
    Block = From;
  }
  return Found;
}

/// If a correct thread failed the test, its warp would run both copies. So it
/// covers only accesses that are sure to reach their bounds: those in every
/// iteration of a counted loop.
static void planLoops(MutableArrayRef<BoundsSite> Sites,
                      const SharedVariables &Vars, Prover &Whole, Plan &Out) {
  const ProofContext &Ctx = Whole.context();
  MapVector<Loop *, std::pair<Switches, SmallVector<BoundsSite *>>> Loops;
  for (BoundsSite *S : openSites(Sites)) {
    Loop *L = Ctx.loops().getLoopFor(S->A.I->getParent());
    if (!L || !L->isInnermost() || !L->getLoopLatch() || !S->A.Guards.empty() ||
        S->Rank)
      continue;
    std::optional<Switches> On =
        switchesOf(S->A.I->getParent(), *L, Ctx.dominators());
    if (!On)
      continue;
    // One test serves the accesses that have the fewest switches.
    auto &[Fewest, Open] = Loops[L];
    if (Open.empty() || On->size() < Fewest.size())
      Fewest = *On, Open.clear();
    if (*On == Fewest)
      Open.push_back(S);
  }
  Loops.remove_if([&](auto &Entry) {
    return !Ctx.isCounted(*Entry.first) || !canCopy(*Entry.first);
  });
  for (auto &[L, Covered] : Loops.getArrayRef().take_front(MaxLoops)) {
    auto &[On, Open] = Covered;
    auto Inner = std::make_unique<ProofContext>(Ctx.within(*L));
    SiteProver Plain(Open, Vars, *Inner, {}, &Whole.ranges());
    if (std::optional<EntryTest> Test =
            EntryTest::find(Open, Vars, Plain, &Whole))
      Out.Loops.push_back({L, std::move(Inner), std::move(*Test), On});
  }
}

Plan smemguard::planChecks(MutableArrayRef<BoundsSite> Sites,
                           const SharedVariables &Vars, const ProofContext &Ctx,
                           bool MayCopy, bool FaultsStop) {
  assert(Ctx.dynamicSize() && "the registers have not been gathered");
  Plan Out{std::make_unique<SiteProver>(openSites(Sites), Vars, Ctx)};
  proveOutright(Sites, *Out.Plain);
  findReach(Sites, &BoundsSite::Reach, *Out.Plain, FaultsStop);
  if (!MayCopy)
    return Out;
  if (SmallVector<BoundsSite *> Open = openSites(Sites); !Open.empty())
    Out.AtEntry = EntryTest::find(Open, Vars, *Out.Plain);
  if (Out.AtEntry)
    findReach(Sites, &BoundsSite::ReachIfPassed, *Out.AtEntry->Proof,
              FaultsStop);
  planLoops(Sites, Vars, *Out.Plain, Out);
  return Out;
}
