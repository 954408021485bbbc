//===- Pattern.cpp - What decides a block's accesses ----------------------===//

#include "Pattern.h"
#include "Ownership.h"
#include "smemguard/IR/Names.h"
#include "llvm/IR/InstIterator.h"
#include <map>

using namespace llvm;
using namespace smemguard;

/// The values that decide a step, and its basic block. Some may be null.
using Causes = SmallVector<Value *>;

static Causes withGuards(Causes All, ArrayRef<Guard> Guards) {
  for (const Guard &G : Guards)
    All.append({G.Operand, G.Against});
  return All;
}

static Causes causesOf(const DataAccess &A) {
  return withGuards({A.I->getParent(), A.Address, A.Count}, A.Guards);
}

/// Those of its orderings and matrices.
static Causes causesOf(const Event &E) {
  Causes All;
  for (const Ordering &O : E.Orderings)
    All.append(withGuards(
        {E.I->getParent(), O.Operand ? O.Operand->Base : nullptr}, O.Guards));
  for (const Matrix &M : E.Matrices)
    All.append({E.I->getParent(), M.Descriptor});
  return All;
}

static bool isAnyLoose(const Causes &All, const Slicer &Slice) {
  return any_of(All, [&](Value *V) { return Slice.isLoose(V); });
}

static bool isLoose(const DataAccess &A, const Slicer &Slice) {
  // The bytes of a bulk copy may be in a tensor map.
  return (A.Async && A.By != shadow::Agent::Copy) ||
         isAnyLoose(causesOf(A), Slice);
}

static bool isLoose(const Event &E, const Slicer &Slice) {
  // What an mbarrier or an atomic orders depends on the run.
  return any_of(E.Orderings,
                [](const Ordering &O) { return O.Object || isAtomic(O); }) ||
         isAnyLoose(causesOf(E), Slice);
}

AccessPattern::AccessPattern(Function &Kernel)
    : Scratch(Function::Create(
          Kernel.getFunctionType(), GlobalValue::InternalLinkage,
          names::ShadowEntry + "inputs", Kernel.getParent())) {
  IRBuilder<>(BasicBlock::Create(Kernel.getContext(), "", Scratch))
      .CreateRetVoid();
}

void AccessPattern::findLoose(const Interval &Between, const Slicer &Slice) {
  bool IsOrderLoose =
      any_of(Between, [&](const Event *E) { return isLoose(*E, Slice); });
  IsWhole &= !IsOrderLoose;
  std::map<unsigned, SmallVector<const DataAccess *>> ByVariable;
  for (const Event *E : Between)
    for (const DataAccess &A : E->Accesses)
      if (isStamped(A))
        for (unsigned Variable : A.Note->Variables.set_bits())
          ByVariable[Variable].push_back(&A);
  for (ArrayRef<const DataAccess *> Accesses : make_second_range(ByVariable)) {
    if (!IsOrderLoose &&
        none_of(Accesses, [&](auto *A) { return isLoose(*A, Slice); }))
      continue;
    if (unsigned Most = mostThreadsApart(Accesses)) {
      MostThreads = std::min(Most, MostThreads ? MostThreads : Most);
      continue;
    }
    IsWhole = false;
    for (const DataAccess *A : Accesses)
      Loose.insert(A->Note);
  }
}

/// Calls \p Visit with each cause of the events of \p Of, but those of the
/// accesses that \p Counts refuses.
static void forEachCause(const Body &Of,
                         function_ref<bool(const DataAccess &)> Counts,
                         function_ref<void(Value *)> Visit) {
  for (const Event &E : Of.Events) {
    for_each(causesOf(E), Visit);
    for (const DataAccess &A : E.Accesses)
      if (Counts(A))
        for_each(causesOf(A), Visit);
  }
}

std::unique_ptr<AccessPattern> AccessPattern::of(Function &Kernel,
                                                 const Notes &Users, bool Races,
                                                 bool Taints) {
  Body Whole;
  Whole.F = &Kernel;
  for (Instruction &I : instructions(Kernel))
    if (Event E = Users.eventOf(I); !E.isEmpty())
      Whole.At[&I] = &Whole.Events.emplace_back(std::move(E));
  settleAtomics(Whole, hasFence(Whole));
  SmallBitVector Async = asynchronousVariables(Whole);
  std::vector<Interval> Intervals = findIntervals(Whole, Async);
  // These have accesses that belong to no one interval.
  bool Spreads = any_of(Whole.Events, [](const Event &E) {
    return !E.Matrices.empty() || (E.isBlockBarrier() && !E.Accesses.empty());
  });
  auto Counts = [&](const DataAccess &A) {
    return Taints || Spreads || isStamped(A);
  };

  auto Pattern = std::make_unique<AccessPattern>(Kernel);
  AccessPattern Trial(Kernel);
  Slicer All(Kernel, Trial.Scratch->front());
  forEachCause(Whole, Counts, [&](Value *V) { All.add(V); });
  All.run();
  for (const Interval &Between : Intervals)
    Pattern->findLoose(Between, All);
  bool AnyRepeats = false;
  for (const Event &E : Whole.Events)
    for (const DataAccess &A : E.Accesses)
      // Asynchronous work outlasts its interval.
      if (Counts(A) && isLoose(A, All) &&
          (Taints || Spreads || Async.anyCommon(A.Note->Variables)))
        Pattern->IsWhole = false;
  for (const Event &E : Whole.Events)
    for (const DataAccess &A : E.Accesses) {
      if (!Pattern->IsWhole && Async.anyCommon(A.Note->Variables))
        Pattern->Loose.insert(A.Note);
      AnyRepeats |= isStamped(A) && Pattern->repeats(A);
    }
  if (!Pattern->IsWhole && (!Races || Spreads || !AnyRepeats))
    return nullptr;

  // Inputs that matter only to what is loose would tell blocks apart in vain.
  Slicer Fixed(Kernel, Pattern->Scratch->front());
  forEachCause(
      Whole,
      [&](const DataAccess &A) { return Counts(A) && Pattern->repeats(A); },
      [&](Value *V) { Fixed.add(All.isLoose(V) ? nullptr : V); });
  if (!Fixed.run())
    return nullptr;
  Pattern->Inputs = std::move(Fixed.Inputs);
  return Pattern;
}

const BlockInputs &AccessPattern::emit(IRBuilderBase &B) {
  Function &Kernel = *B.GetInsertBlock()->getParent();
  for (auto [Own, Other] : zip(Scratch->args(), Kernel.args()))
    Own.replaceAllUsesWith(&Other);
  BasicBlock &Code = Scratch->front();
  B.GetInsertBlock()->splice(B.GetInsertPoint(), &Code, Code.begin(),
                             Code.getTerminator()->getIterator());
  return Inputs;
}
