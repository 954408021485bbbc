//===- Pattern.cpp - What decides a block's accesses ----------------------===//

#include "Pattern.h"
#include "Ownership.h"
#include "Possible.h"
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

namespace smemguard {
class PatternFinder {
public:
  PatternFinder(Function &Kernel, const Notes &Users, bool Taints);
  /// Returns whether anything repeats.
  bool run(AccessPattern &Out, bool Races);

private:
  bool counts(const DataAccess &A) const { return CountsAll || isStamped(A); }
  /// Whether what data does to \p Accesses, all of one variable between two
  /// barriers, cannot make them race where a checked block has not.
  bool isHarmless(ArrayRef<const DataAccess *> Accesses, bool IsOrderLoose,
                  AccessPattern &Out);
  void findLoose(const Interval &Between, AccessPattern &Out);
  bool findInputs(AccessPattern &Out);

  Body Whole;
  DominatorTree Tree;
  SmallBitVector Async;
  std::vector<Interval> Intervals;
  /// Whether some accesses belong to no one interval.
  bool Spreads, CountsAll;
  /// Takes the code of All, which is not wanted.
  AccessPattern Trial;
  Slicer All;
  SmallVector<BasicBlock *> Forks;
};
} // namespace smemguard

PatternFinder::PatternFinder(Function &Kernel, const Notes &Users, bool Taints)
    : Tree(Kernel), Trial(Kernel), All(Kernel, Trial.Scratch->front()) {
  Whole.F = &Kernel;
  for (Instruction &I : instructions(Kernel))
    if (Event E = Users.eventOf(I); !E.isEmpty())
      Whole.At[&I] = &Whole.Events.emplace_back(std::move(E));
  settleAtomics(Whole, hasFence(Whole));
  Async = asynchronousVariables(Whole);
  Intervals = findIntervals(Whole, Async);
  dropUnfencedAtomics(Whole);
  Spreads = any_of(Whole.Events, [](const Event &E) {
    return !E.Matrices.empty() || (E.isBlockBarrier() && !E.Accesses.empty());
  });
  CountsAll = Taints || Spreads;
  for (const Event &E : Whole.Events) {
    All.add(causesOf(E));
    for (const DataAccess &A : E.Accesses)
      if (counts(A))
        All.add(causesOf(A));
  }
  All.run();
}

bool PatternFinder::isHarmless(ArrayRef<const DataAccess *> Accesses,
                               bool IsOrderLoose, AccessPattern &Out) {
  auto Loose = to_vector(make_filter_range(
      Accesses, [&](const DataAccess *A) { return isLoose(*A, All); }));
  if (Loose.empty() && !IsOrderLoose)
    return true;
  if (unsigned Most = mostThreadsApart(Accesses)) {
    Out.MostThreads = std::min(Most, Out.MostThreads ? Out.MostThreads : Most);
    return true;
  }
  // A flag that any thread may set would keep every block from counting.
  if (IsOrderLoose || any_of(Loose, [&](const DataAccess *A) {
        return isa_and_nonnull<Constant>(A->Address) ||
               !forkBefore(*A, Whole, All, Tree);
      }))
    return false;
  for (const DataAccess *A : Loose)
    Out.Forks[A->Note] = Forks.emplace_back(forkBefore(*A, Whole, All, Tree))
                             ->getTerminator()
                             ->getMetadata(names::Watched);
  return true;
}

void PatternFinder::findLoose(const Interval &Between, AccessPattern &Out) {
  bool IsOrderLoose =
      any_of(Between, [&](const Event *E) { return isLoose(*E, All); });
  Out.IsWhole &= !IsOrderLoose;
  std::map<unsigned, SmallVector<const DataAccess *>> ByVariable;
  for (const Event *E : Between)
    for (const DataAccess &A : E->Accesses)
      if (isStamped(A))
        for (unsigned Variable : A.Note->Variables.set_bits())
          ByVariable[Variable].push_back(&A);
  for (ArrayRef<const DataAccess *> Accesses : make_second_range(ByVariable))
    if (!isHarmless(Accesses, IsOrderLoose, Out)) {
      Out.IsWhole = false;
      for (const DataAccess *A : Accesses)
        Out.Loose.insert(A->Note);
    }
}

/// Inputs that matter only to what is loose would tell blocks apart in vain.
bool PatternFinder::findInputs(AccessPattern &Out) {
  Causes Needed(Forks.begin(), Forks.end());
  for (const Event &E : Whole.Events) {
    Needed.append(causesOf(E));
    for (const DataAccess &A : E.Accesses)
      if (counts(A))
        Needed.append(causesOf(A));
  }
  erase_if(Needed, [&](Value *V) { return All.isLoose(V); });
  Slicer Fixed(*Whole.F, Out.Scratch->front());
  Fixed.add(Needed);
  bool Traced = Fixed.run();
  Out.Inputs = std::move(Fixed.Inputs);
  return Traced;
}

bool PatternFinder::run(AccessPattern &Out, bool Races) {
  for (const Interval &Between : Intervals)
    findLoose(Between, Out);
  SmallVector<const DataAccess *> Accesses;
  for (const Event &E : Whole.Events)
    append_range(Accesses, make_pointer_range(E.Accesses));
  // Asynchronous work outlasts its interval.
  auto IsAsync = [&](auto *A) { return Async.anyCommon(A->Note->Variables); };
  Out.IsWhole &= none_of(Accesses, [&](const DataAccess *A) {
    return (CountsAll || IsAsync(A)) && isLoose(*A, All);
  });
  if (Out.IsWhole)
    return findInputs(Out);
  for (const DataAccess *A : make_filter_range(Accesses, IsAsync))
    Out.Loose.insert(A->Note);
  return Races && !Spreads &&
         any_of(Accesses,
                [&](auto *A) { return isStamped(*A) && Out.repeats(*A); }) &&
         findInputs(Out);
}

std::unique_ptr<AccessPattern> AccessPattern::of(Function &Kernel,
                                                 const Notes &Users, bool Races,
                                                 bool Taints) {
  auto Pattern = std::make_unique<AccessPattern>(Kernel);
  bool Repeats = PatternFinder(Kernel, Users, Taints).run(*Pattern, Races);
  return Repeats ? std::move(Pattern) : nullptr;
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
