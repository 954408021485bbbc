//===- Intervals.cpp - What lies between two barriers ---------------------===//
//
// Most kernels write a tile, wait at a barrier, and then only read it. A read
// with no write of its variable between the same two barriers cannot race, and
// so needs no stamp.
//
//===----------------------------------------------------------------------===//

#include "Events.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Function.h"

using namespace llvm;
using namespace smemguard;

namespace {
/// The variables that some code may touch, in each way.
struct Footprint {
  SmallBitVector Reads, Writes, AtomicReads, AtomicWrites;
  /// It calls a function, which may touch any.
  bool Calls = false;
  /// It has a fence, or an atomic that releases or acquires by itself.
  bool Fences = false;

  void add(const Footprint &F) {
    Reads |= F.Reads, Writes |= F.Writes;
    AtomicReads |= F.AtomicReads, AtomicWrites |= F.AtomicWrites;
    Calls |= F.Calls, Fences |= F.Fences;
  }
};

/// A part of a basic block, which ends at a barrier or with the block.
struct Piece {
  BasicBlock *Block;
  Event *End = nullptr;
  Footprint Own, Beside;
  SmallVector<Event *> Events;
};

class Intervals {
public:
  explicit Intervals(Body &Kernel);
  std::vector<Interval> apply(const SmallBitVector &Async);

private:
  /// The pieces that a thread can run from \p Starts on, up to a barrier.
  SetVector<unsigned> reach(ArrayRef<unsigned> Starts) const;
  /// Joins the barriers at the ends of \p Run that threads may pair up.
  bool pairUp(const SetVector<unsigned> &Run);

  std::vector<Piece> Pieces;
  DenseMap<const BasicBlock *, unsigned> First;
  /// Of the pieces that follow barriers.
  IntEqClasses Together;
};
} // namespace

Intervals::Intervals(Body &Kernel) {
  for (BasicBlock *Block : make_pointer_range(*Kernel.F)) {
    First[Block] = Pieces.size();
    Pieces.push_back({Block});
    for (Instruction &I : *Block) {
      Event *E = Kernel.At.lookup(&I);
      if (!E)
        continue;
      Piece &P = Pieces.back();
      P.Events.push_back(E);
      // The order of the steps within one instruction is not followed.
      bool IsMixed = E->isBlockBarrier() && !E->Accesses.empty();
      P.Own.Calls |= E->Callee || IsMixed;
      P.Own.Fences |= any_of(E->Orderings, [](const Ordering &O) {
        return isFence(O) || (isAtomic(O) && !O.Relaxed);
      });
      for (DataAccess &A : E->Accesses) {
        (A.writes() ? A.Atomic ? P.Own.AtomicWrites : P.Own.Writes
         : A.Atomic ? P.Own.AtomicReads
                    : P.Own.Reads) |= A.Note->Variables;
      }
      if (E->isBlockBarrier()) {
        P.End = E;
        Pieces.push_back({Block});
        Pieces.back().Own.Calls = IsMixed;
      }
    }
  }
  Together.grow(Pieces.size());
}

SetVector<unsigned> Intervals::reach(ArrayRef<unsigned> Starts) const {
  SetVector<unsigned> Run(from_range, Starts);
  for (unsigned I = 0; I != Run.size(); ++I)
    if (const Piece &P = Pieces[Run[I]]; !P.End)
      for (BasicBlock *Next : successors(P.Block))
        Run.insert(First.at(Next));
  return Run;
}

static bool isAligned(const Event &E) {
  return any_of(E.Orderings, std::mem_fn(&Ordering::Aligned));
}

bool Intervals::pairUp(const SetVector<unsigned> &Run) {
  SmallVector<unsigned> Ends;
  copy_if(Run, std::back_inserter(Ends),
          [&](unsigned N) { return Pieces[N].End; });
  bool Calls = any_of(Run, [&](unsigned N) { return Pieces[N].Own.Calls; });
  bool Joined = false;
  for (unsigned A : Ends)
    for (unsigned B : Ends) {
      Event &One = *Pieces[A].End, &Other = *Pieces[B].End;
      // To pair two different __syncthreads is a fault, and is reported.
      bool MustNot = isAligned(One) && isAligned(Other) &&
                     One.I->getDebugLoc() != Other.I->getDebugLoc();
      One.HasRival |= MustNot || (Calls && isAligned(One));
      if (!MustNot &&
          Together.findLeader(A + 1) != Together.findLeader(B + 1)) {
        Together.join(A + 1, B + 1);
        Joined = true;
      }
    }
  return Joined;
}

std::vector<Interval> Intervals::apply(const SmallBitVector &Async) {
  std::vector<Interval> Found;
  for (bool Joined = true; Joined;) {
    Joined = false;
    Found.clear();
    SmallVector<SmallVector<unsigned, 1>> Starts(Pieces.size());
    for (unsigned N = 0; N != Pieces.size(); ++N)
      if (!N || Pieces[N - 1].End)
        Starts[Together.findLeader(N)].push_back(N);
    for (ArrayRef<unsigned> Class : Starts) {
      SetVector<unsigned> Run = reach(Class);
      Joined |= pairUp(Run);
      Footprint All;
      Interval &Between = Found.emplace_back();
      for (unsigned N : Run) {
        All.add(Pieces[N].Own);
        append_range(Between, Pieces[N].Events);
      }
      for (unsigned N : Run)
        Pieces[N].Beside.add(All);
    }
  }
  for (Piece &P : Pieces)
    for (Event *E : P.Events) {
      E->MeetsFence = P.Beside.Calls || P.Beside.Fences;
      for (DataAccess *A : make_pointer_range(E->Accesses)) {
        auto Meets = [&](SmallBitVector Plain, const SmallBitVector &Atomic) {
          if (!A->Atomic)
            Plain |= Atomic;
          Plain |= Async;
          return P.Beside.Calls || Plain.anyCommon(A->Note->Variables);
        };
        A->MeetsWrites = Meets(P.Beside.Writes, P.Beside.AtomicWrites);
        A->MeetsReads = Meets(P.Beside.Reads, P.Beside.AtomicReads);
      }
    }
  return Found;
}

SmallBitVector smemguard::asynchronousVariables(const Body &B) {
  SmallBitVector Async;
  for (const Event &E : B.Events)
    for (const DataAccess &A : E.Accesses)
      if (A.Async)
        Async |= A.Note->Variables;
  return Async;
}

std::vector<Interval> smemguard::findIntervals(Body &Kernel,
                                               const SmallBitVector &Async) {
  return Intervals(Kernel).apply(Async);
}
