//===- Boundaries.cpp - Whether one name ends where another begins --------===//
//
// Two pointers into one buffer are either two parts or two views of the same
// data, and the source does not say which. They count as parts if each is
// written and read through its own name, between the same barriers as the
// other. Every sign of a view rules that out; docs/checks/part.md lists them.
//
//===----------------------------------------------------------------------===//

#include "Boundaries.h"
#include "smemguard/Support/Debug.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/CFG.h"
#include <set>

#define DEBUG_TYPE "parts"

using namespace llvm;
using namespace smemguard;

/// A part is taken for a halo unless it has more elements than this.
static constexpr int64_t WidestHalo = 8;

/// Splits \p Visits where new data replace the old: at a write that a barrier
/// separates from the last read, or where the whole buffer is cleared.
static void findLifetimes(MutableArrayRef<Visit> Visits,
                          ArrayRef<Visit> Clears) {
  while (!Visits.empty()) {
    const Visit *Read = nullptr;
    size_t Count = 0;
    for (const Visit &T : Visits) {
      if (Read && Read->Phase < T.Phase &&
          (!T.reads() || any_of(
                             Clears,
                             [&](const Visit &C) {
                               return Read->Order < C.Order &&
                                      C.Order < T.Order;
                             })))
        break;
      Read = T.reads() ? &T : Read;
      ++Count;
    }
    unsigned Written = Visits.front().Phase;
    for (Visit &T : Visits.take_front(Count)) {
      T.From = Written = T.reads() ? Written : T.Phase;
      T.To = Visits[Count - 1].Phase;
    }
    Visits = Visits.drop_front(Count);
  }
}

std::vector<BasicBlock *> smemguard::inProgramOrder(const ProofContext &Ctx) {
  const LoopInfo &LI = Ctx.loops();
  std::vector<BasicBlock *> Order;
  SmallPtrSet<BasicBlock *, 32> Seen;
  SmallVector<std::pair<BasicBlock *, bool>> Stack{
      {&Ctx.function().front(), false}};
  while (!Stack.empty()) {
    auto [Block, Done] = Stack.pop_back_val();
    if (Done)
      Order.push_back(Block);
    if (!Seen.insert(Block).second)
      continue;
    Stack.emplace_back(Block, true);
    SmallVector<BasicBlock *> Next(successors(Block));
    if (LI.isLoopHeader(Block))
      LI.getLoopFor(Block)->getExitBlocks(Next);
    for (BasicBlock *To : Next)
      Stack.emplace_back(To, false);
  }
  std::reverse(Order.begin(), Order.end());
  return Order;
}

Boundaries::Boundaries(const ProofContext &Ctx, Estimates &Guess,
                       MutableArrayRef<Pointer *> Names, ArrayRef<Visit> Clears)
    : Guess(Guess), Names(Names) {
  for (Pointer *N : Names) {
    findLifetimes(N->Visits, Clears);
    std::vector<Visit> &All = AtStart[N], &Own = ByName[N];
    for (const Pointer *Other : Names)
      if (Other == N || Other->Any == N->Any) {
        append_range(All, Other->Visits);
        if (Other->Marker.id() == N->Marker.id())
          append_range(Own, Other->Visits);
      }
    for (std::vector<Visit> *List : {&All, &Own})
      sort(*List, [](auto &L, auto &R) { return L.Order < R.Order; });
    findLifetimes(All, Clears);
  }
  std::vector<BasicBlock *> Blocks = inProgramOrder(Ctx);
  Later.resize(Blocks.size(), BitVector(Blocks.size()));
  for (unsigned N : reverse(seq(Blocks.size()))) {
    SmallVector<BasicBlock *> After(successors(Blocks[N]));
    if (Loop *L = Ctx.loops().getLoopFor(Blocks[N]))
      L->getExitBlocks(After);
    for (BasicBlock *Next : After)
      if (auto It = Numbers.find(Next); It != Numbers.end())
        Later[N] |= Later[It->second];
    Later[N].set(Numbers[Blocks[N]] = N);
  }
}

bool Boundaries::onOnePath(const Visit &T, const Visit &U) const {
  unsigned A = Numbers.at(&T.block()), B = Numbers.at(&U.block());
  return Later[A][B] || Later[B][A];
}

static bool hasMinus(const Polynomial &P) {
  return any_of(P.terms(), [](auto &T) { return T.Coefficient < 0; });
}

static bool isWrittenAndRead(ArrayRef<Visit> Visits) {
  return any_of(Visits, [](const Visit &T) { return T.reads(); }) &&
         any_of(Visits, [](const Visit &T) { return T.writes(); });
}

/// Whether \p P is lower in some later thread or iteration.
bool Boundaries::goesDown(const Polynomial &P) const {
  return any_of(P.terms(), [&](const Polynomial::Term &T) {
    return T.Coefficient < 0 && Guess.varies(Polynomial(T));
  });
}

/// Whether data begin at \p B, and do not lie on both sides of it.
bool Boundaries::canStart(const Pointer &B) {
  if (!B.Steady || Guess.hasThreadTerm(B.Any) || Guess.varies(B.First) ||
      goesDown(B.Any) || !isWrittenAndRead(AtStart[&B]))
    return false;
  bool UsesStart = false;
  for (const Visit &T : AtStart[&B]) {
    std::optional<int> Sign = Guess.sign(T.First - B.First);
    if (Sign == 1 || Guess.firstSkips(T.block()))
      continue;
    if (Sign == -1 || hasMinus(T.Any - B.Any))
      return false;
    UsesStart = true;
  }
  return UsesStart;
}

bool Boundaries::isViewOf(const Pointer &A, const Pointer &B) {
  ArrayRef<Visit> OfB = AtStart[&B];
  Polynomial Distance = B.First - A.First;
  // What is read through B before B is written came through another name.
  if (OfB.front().reads())
    for (const Visit &T : AtStart[&A]) {
      if (T.reads() || T.Order > OfB.front().Order)
        break;
      if (!T.Fills)
        return true;
    }

  // A pointer may be set below its data, so that they need not start at [0].
  if (hasMinus(Distance) && none_of(OfB, [&](const Visit &T) {
        return T.writes() && T.First == B.First &&
               Guess.varies(T.Any - B.Any) && !Guess.firstSkips(T.block());
      }))
    return true;

  // A tile and its centre have elements of one size.
  int64_t Element = A.Visits.front().S->A.Bytes;
  if (!Element || uint64_t(Element) != OfB.front().S->A.Bytes ||
      !Distance.dividedBy(Element))
    return false;
  bool FewWrite = all_of(A.Visits, [&](const Visit &T) {
    return !T.writes() || Guess.picksThreads(T.block());
  });
  std::optional<int64_t> Fixed = Distance.asConstant();
  return any_of(A.Visits, [&](const Visit &T) {
    return T.reads() && Guess.hasThreadTerm(T.Any) &&
           !Guess.picksThreads(T.block()) &&
           (FewWrite ||
            (Fixed ? *Fixed <= WidestHalo * Element
                   : Guess.sign((T.First - B.First).variablePart()) == 1));
  });
}

/// Whether \p A takes a step as long as from it to \p B, or both take one that
/// may be, as in `a[stage * STAGE + i]` and `b[stage * STAGE + i]`.
bool Boundaries::interleave(const Pointer &A, const Pointer &B) {
  Polynomial Distance = B.First - A.First;
  SmallVector<AtomId, 8> InDistance = Distance.atoms();
  std::set<Polynomial::Term> Steps;
  for (const Visit &T : AtStart[&B]) {
    Polynomial Index = T.Any - B.First;
    Steps.insert(Index.terms().begin(), Index.terms().end());
  }
  for (const Visit &T : A.Visits) {
    Polynomial Index = T.Any - A.First;
    for (const Polynomial::Term &Step : Index.terms()) {
      bool IsShared = Steps.count(Step);
      if (Step.Coefficient < 0 || !(IsShared || Guess.varies(Polynomial(Step))))
        continue;
      Polynomial Stride = Step.Coefficient;
      for (AtomId Id : Step.Atoms)
        if (Id && !Guess.varies(Id))
          Stride = Stride * Polynomial::atom(Id);
      if (Guess.sign(Stride - Distance) >= 0 ||
          (IsShared && any_of(Stride.atoms(), [&](AtomId Id) {
             return !is_contained(InDistance, Id);
           })))
        return true;
    }
  }
  return false;
}

bool Boundaries::separates(const Pointer &A, const Pointer &B) {
  // A name that only clears and reads may stand for the whole buffer.
  bool OwnsData =
      A.Steady && !Guess.varies(A.Any) && isWrittenAndRead(A.Visits) &&
      any_of(A.Visits,
             [&](const Visit &T) { return T.writes() && !mayClearAll(T, A); });
  StringRef Doubt = !OwnsData          ? "the first may have no data of its own"
                    : !canStart(B)     ? "no data need start at the second"
                    : isViewOf(A, B)   ? "one may be a view of the other"
                    : interleave(A, B) ? "they may be interleaved"
                                       : "";
  LLVM_DEBUG(dbgs() << A.Marker.fact().Own.Name << ", "
                    << B.Marker.fact().Own.Name << ": "
                    << (Doubt.empty() ? "two parts" : Doubt) << '\n');
  return Doubt.empty();
}

bool Boundaries::mayClearAll(const Visit &T, const Pointer &A) const {
  // Not while another name holds data that are yet to be read.
  return T.Fills && none_of(Names, [&](const Pointer *Other) {
           ArrayRef<Visit> Visits = ByName.at(Other);
           const Visit *After = partition_point(
               Visits, [&](const Visit &U) { return U.Order < T.Order; });
           return !(Other->First == A.First) && After != Visits.begin() &&
                  After[-1].writes() && After != Visits.end() && After->reads();
         });
}

bool Boundaries::holds(const Visit &T, const Pointer &A, const Pointer &B) {
  ArrayRef<Visit> OfB = AtStart[&B];
  // No access starts beyond the boundary by mistake, but for a[n] itself.
  std::optional<int> Sign = Guess.sign(T.First - B.First);
  if (Sign == 1 ||
      (Sign == 0 && (T.Indirect || (!T.writes() && Guess.varies(T.Any)))))
    return false;
  // What is last written through B must be read through another name.
  if (!T.writes() && OfB.back().writes() && OfB.back().Phase < T.Phase)
    return false;
  return !mayClearAll(T, A) && any_of(OfB, [&](const Visit &U) {
    return U.From <= T.To && T.From <= U.To && onOnePath(T, U);
  });
}

bool Boundaries::hasFloor(const Pointer &A, const Pointer &B) {
  // Any other distance may leave room for a halo.
  Polynomial Distance = B.Any - A.Any;
  return Distance.terms().size() == 1 && !Distance.asConstant();
}
