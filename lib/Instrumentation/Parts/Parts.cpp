//===- Parts.cpp - The parts of a carved buffer ---------------------------===//
//
// Each access belongs to the marker that its address comes from. A member and a
// stated part have their sizes. A named pointer ends where the next one begins,
// if Boundaries agrees.
//
//===----------------------------------------------------------------------===//

#include "Parts.h"
#include "Boundaries.h"
#include "smemguard/Analysis/Sync/Sync.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include <deque>

using namespace llvm;
using namespace smemguard;

/// Each pair of a variable's names is looked at, so more are left alone.
static constexpr unsigned MaxNames = 96;

namespace {

class Carver {
public:
  Carver(Function &F, ProvenanceBuilder &Tracker)
      : Tracker(Tracker), DT(F), LI(DT), Ctx(F, DT, LI) {}
  void run(MutableArrayRef<Site> Sites);

private:
  void findNames();
  void followMarkers();
  Pointer *nameOf(Value *Address) const;
  Pointer *ownerOf(Pointer *N, bool &Indirect) const;
  void addVisits(MutableArrayRef<Site> Sites);
  void carve(MutableArrayRef<Pointer *> InVariable, ArrayRef<Visit> Clears);
  void limitToSize(const Pointer &A, const Boundaries &Rule);
  bool comesBefore(const Pointer &A, const Pointer &B) const;
  bool hoist(Value *V, Instruction &To, unsigned Depth = 0);
  Value *inFirstThread(Value *V, unsigned Depth = 0);

  ProvenanceBuilder &Tracker;
  DominatorTree DT;
  LoopInfo LI;
  ProofContext Ctx;
  Estimates Guess{Ctx};
  std::deque<Pointer> Names;
  /// The name that each address comes from; null if from several.
  DenseMap<Value *, Pointer *> Sources;
  MapVector<unsigned, std::vector<Visit>> Clears;
  DenseMap<Value *, Value *> Firsts;
};

} // namespace

void Carver::findNames() {
  SmallVector<PartMarker> Markers;
  for (BasicBlock *Block : Ctx.blocks())
    for (Instruction &I : *Block)
      if (std::optional<PartMarker> Marker = PartMarker::match(I))
        Markers.push_back(*Marker);
  // The optimiser may have copied a marker.
  std::map<std::tuple<unsigned, unsigned, Polynomial, Value *>, Pointer *>
      Copies;
  DenseMap<unsigned, unsigned> Values;
  for (PartMarker M : Markers) {
    Origin From = Tracker.origins().of(M.Call);
    Pointer *&N = Sources[M.Call];
    if (!From.isOneVariable() || From.ThroughRecursion)
      continue;
    Value *Offset = Tracker.of(M.Call, *M.Call->getNextNode()).Offset;
    Polynomial Any = Guess.any(Offset);
    // A size that is known must go with the very offset.
    bool Sized = M.kind() >= PartMarker::Member;
    Pointer *&Same =
        Copies[{M.id(), From.Variables[0], Any, Sized ? M.Call : nullptr}];
    if (!Same) {
      Same = &Names.emplace_back(Pointer{M, From.Variables[0], Offset, Any,
                                         Guess.first(Offset),
                                         M.kind() != PartMarker::Cursor});
      ++Values[M.id()];
    }
    N = Same;
  }
  for (Pointer &N : Names)
    if (N.Marker.kind() == PartMarker::Stated &&
        Guess.any(N.Marker.bytes()) == 0)
      N.Steady = false;
    else
      N.Steady &= N.Marker.kind() == PartMarker::Member ||
                  (Values[N.Marker.id()] == 1 &&
                   (!Guess.varies(N.Any) ||
                    !LI.getLoopFor(N.Marker.Call->getParent())));
}

void Carver::followMarkers() {
  SmallVector<Value *> Work(make_first_range(Sources));
  auto Spread = [&] {
    while (!Work.empty()) {
      Value *V = Work.pop_back_val();
      Pointer *N = Sources[V];
      for (User *U : V->users()) {
        if (PartMarker::match(*U) || (!isa<PHINode, SelectInst>(U) &&
                                      Tracker.origins().carrier(*U) != V))
          continue;
        auto [It, New] = Sources.try_emplace(U, N);
        if (New || (It->second != N && std::exchange(It->second, nullptr)))
          Work.push_back(U);
      }
    }
  };
  Spread();
  for (auto &[V, N] : Sources)
    if (isa<PHINode, SelectInst>(V) &&
        any_of(drop_begin(cast<User>(V)->operand_values(), isa<SelectInst>(V)),
               [&](Value *In) {
                 return !isa<UndefValue>(In) && !Sources.contains(In);
               })) {
      N = nullptr;
      Work.push_back(V);
    }
  Spread();
  for (auto &[V, N] : Sources)
    if (N && any_of(V->users(), [](User *U) {
          auto *Call = dyn_cast<CallBase>(U);
          return Call && Origins::followedCallee(*Call);
        }))
      N->Steady = false;
}

Pointer *Carver::nameOf(Value *Address) const {
  return Sources.lookup(Address);
}

/// A row of a part, a cursor in it or another type for it is no part itself.
Pointer *Carver::ownerOf(Pointer *N, bool &Indirect) const {
  while (N->Marker.kind() < PartMarker::Member) {
    Pointer *Parent = nameOf(N->Marker.Call->getArgOperand(0));
    std::optional<int64_t> Distance =
        Parent ? (N->First - Parent->First).asConstant() : std::nullopt;
    if (!Distance)
      break;
    auto *Bytes = dyn_cast<ConstantInt>(Parent->Marker.bytes());
    bool Inside = Parent->Marker.kind() == PartMarker::Member
                      ? uint64_t(*Distance) < Bytes->getZExtValue()
                      : Parent->Marker.kind() == PartMarker::Stated &&
                            !*Distance && !(Bytes && Bytes->isZero());
    if (N->Steady && !Guess.varies(N->Any - Parent->Any) && !Inside)
      break;
    Indirect |= *Distance != 0;
    N = Parent;
  }
  return N;
}

static bool mayBeBarrier(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && (anySync(I, Sync::Waits | Sync::Polls) ||
                  Origins::followedCallee(*Call) || Call->isIndirectCall());
}

void Carver::addVisits(MutableArrayRef<Site> Sites) {
  // For each instruction, its number and its phase.
  DenseMap<Instruction *, std::pair<unsigned, unsigned>> Places;
  unsigned Phase = 0;
  for (BasicBlock *Block : inProgramOrder(Ctx))
    for (Instruction &I : *Block)
      Places.try_emplace(&I, Places.size(), Phase += mayBeBarrier(I));
  SmallVector<Site *> Ordered(make_pointer_range(Sites));
  sort(Ordered, [&](Site *L, Site *R) {
    return std::tie(Places.at(L->A.I), L) < std::tie(Places.at(R->A.I), R);
  });

  for (auto [Order, S] : enumerate(make_pointee_range(Ordered))) {
    if (S.IsSubscript || !S.From.isOneVariable())
      continue;
    auto *Store = dyn_cast<StoreInst>(S.A.I);
    bool Fills = Store ? !Guess.varies(Store->getValueOperand()) &&
                             Guess.varies(S.At.Offset) &&
                             !Guess.varies(Guess.first(S.At.Offset))
                       : isa<MemSetInst>(S.A.I);
    Pointer *N = nameOf(S.Source);
    if (!N && !Fills)
      continue;
    Visit T{&S,
            unsigned(Order),
            Places[S.A.I].second,
            Guess.any(S.At.Offset),
            Guess.first(S.At.Offset),
            Fills};
    // Of an offset that is read from a descriptor, only this much shows.
    if (S.Source != S.A.Address) {
      Value *Made = Tracker.of(S.Source, *S.A.I).Offset;
      T.Any = T.Any.variablePart() + Guess.any(Made);
      T.First = T.First.variablePart() + Guess.first(Made);
    }
    if (!N)
      Clears[S.From.Variables[0]].push_back(T);
    // A member is also a piece of the part that its struct is in.
    while (N) {
      N = ownerOf(N, T.Indirect);
      N->Visits.push_back(T);
      N = N->Marker.kind() == PartMarker::Member
              ? nameOf(N->Marker.Call->getArgOperand(0))
              : nullptr;
    }
  }

  // `(float4 *)tile` may do all the writing for `tile`.
  for (Pointer &N : reverse(Names))
    if (Pointer *Parent = nameOf(N.Marker.Call->getArgOperand(0));
        Parent && N.Marker.kind() == PartMarker::Named &&
        N.Any == Parent->Any &&
        none_of(N.Visits, [](const Visit &T) { return T.reads(); })) {
      append_range(Parent->Visits, std::exchange(N.Visits, {}));
      sort(Parent->Visits, [](auto &L, auto &R) { return L.Order < R.Order; });
    }
}

/// Makes \p V available at \p To, if it is plain arithmetic.
bool Carver::hoist(Value *V, Instruction &To, unsigned Depth) {
  constexpr unsigned MaxDepth = 24;
  auto *I = dyn_cast<Instruction>(V);
  if (!I || DT.dominates(I, &To))
    return true;
  auto *Load = dyn_cast<LoadInst>(I);
  auto *Parameter =
      Load ? dyn_cast<Argument>(getUnderlyingObject(Load->getPointerOperand()))
           : nullptr;
  if (Depth == MaxDepth || isa<PHINode>(I) ||
      !isSafeToSpeculativelyExecute(I) ||
      (I->mayReadOrWriteMemory() && !(Parameter && Parameter->hasByValAttr() &&
                                      Parameter->onlyReadsMemory())))
    return false;
  Instruction &Above = *DT.findNearestCommonDominator(I, &To);
  if (!all_of(I->operand_values(),
              [&](Value *Operand) { return hoist(Operand, Above, Depth + 1); }))
    return false;
  I->moveBefore(Above.getIterator());
  I->dropPoisonGeneratingAnnotations();
  I->dropUBImplyingAttrsAndMetadata(LLVMContext::MD_nosanitize);
  return true;
}

/// What \p V is in thread 0; null if that takes more than arithmetic.
Value *Carver::inFirstThread(Value *V, unsigned Depth) {
  constexpr unsigned MaxDepth = 16;
  if (!Guess.varies(V))
    return V;
  if (Estimates::isThreadIndex(V))
    return Constant::getNullValue(V->getType());
  if (auto It = Firsts.find(V); It != Firsts.end())
    return It->second;
  auto *I = cast<Instruction>(V);
  if (Depth == MaxDepth || !isa<BinaryOperator, CastInst>(I) ||
      !isSafeToSpeculativelyExecute(I))
    return nullptr;
  SmallVector<Value *, 2> Operands;
  for (Value *Operand : I->operand_values())
    if (!Operands.emplace_back(inFirstThread(Operand, Depth + 1)))
      return Firsts[V] = nullptr;
  Instruction *Copy = I->clone();
  for (auto [Use, Operand] : zip(Copy->operands(), Operands))
    Use.set(Operand);
  Copy->dropPoisonGeneratingAnnotations();
  Copy->insertBefore(I->getIterator());
  return Firsts[V] = Copy;
}

/// Where the offsets do not tell, parts are taken to be named from the bottom
/// up. The test itself compares them again.
bool Carver::comesBefore(const Pointer &A, const Pointer &B) const {
  std::optional<int> Sign = Guess.sign(B.First - A.First);
  return Sign ? *Sign == 1 : A.Marker.id() < B.Marker.id();
}

void Carver::limitToSize(const Pointer &A, const Boundaries &Rule) {
  bool IsMember = A.Marker.kind() == PartMarker::Member;
  Polynomial Bytes = Guess.any(A.Marker.bytes());
  if (Bytes == 0 || A.Visits.empty())
    return;
  PartFact Fact = A.Marker.fact();
  auto Info = std::make_shared<PartInfo>(PartInfo{Fact, Guess.describe(Bytes)});
  if (!hoist(A.Offset, *A.Marker.Call))
    return;
  IRBuilder<> B(A.Marker.Call);
  PartBounds Bounds{Info, A.Offset, B.CreateAdd(A.Offset, A.Marker.bytes()),
                    /*HasFloor=*/true};
  if (IsMember) {
    if (Fact.Before.Bytes)
      Info->GapBefore =
          Fact.Own.Offset - Fact.Before.Offset - Fact.Before.Bytes;
    if (Fact.After.Bytes)
      Info->GapAfter = Fact.After.Offset - Fact.Own.Offset - Fact.Own.Bytes;
    Bounds.StartBefore =
        B.CreateSub(A.Offset, B.getInt64(Fact.Own.Offset - Fact.Before.Offset));
    Bounds.EndAfter =
        B.CreateAdd(Bounds.End, B.getInt64(Info->GapAfter + Fact.After.Bytes));
  }
  for (const Pointer &Other : Names) {
    if (IsMember || Other.Variable != A.Variable || !Other.Steady)
      continue;
    if (Other.Any == A.Any + Bytes) {
      Info->After = Other.Marker.fact().Own;
      if (Other.Marker.kind() == PartMarker::Stated &&
          hoist(Other.Marker.bytes(), *A.Marker.Call))
        Bounds.EndAfter = B.CreateAdd(Bounds.End, Other.Marker.bytes());
    } else if (Other.Marker.kind() == PartMarker::Stated &&
               Other.Any + Guess.any(Other.Marker.bytes()) == A.Any &&
               hoist(Other.Offset, *A.Marker.Call)) {
      Info->Before = Other.Marker.fact().Own;
      Bounds.StartBefore = Other.Offset;
    }
  }
  for (const Visit &T : A.Visits) {
    // One wide access may serve several small members.
    if ((IsMember &&
         (Rule.mayClearAll(T, A) || T.S->A.Bytes > Fact.Own.Bytes)) ||
        (T.Indirect && Guess.sign(T.First - A.First - Bytes) >= 0) ||
        !DT.dominates(A.Marker.Call, T.S->A.I))
      continue;
    // Names are in dominator order, so the innermost comes last.
    T.S->Part = Bounds;
  }
}

void Carver::carve(MutableArrayRef<Pointer *> InVariable,
                   ArrayRef<Visit> Clears) {
  Boundaries Rule(Ctx, Guess, InVariable, Clears);
  // For each name, those above it that hold other data, nearest first.
  DenseMap<const Pointer *, SmallVector<const Pointer *>> Above;
  DenseMap<const Pointer *, const Pointer *> Below;
  for (const Pointer *A : InVariable)
    for (const Pointer *B : InVariable)
      if (A->Marker.kind() == PartMarker::Named && comesBefore(*A, *B) &&
          Rule.separates(*A, *B)) {
        SmallVector<const Pointer *> &List = Above[A];
        List.insert(
            find_if(List,
                    [&](const Pointer *C) { return comesBefore(*B, *C); }),
            B);
      }
  for (const Pointer *A : InVariable)
    if (!Above[A].empty() && Rule.hasFloor(*A, *Above[A].front()))
      Below[Above[A].front()] = A;
  // The end of \p N, for a report.
  auto NextAbove = [&](const Pointer &N) {
    const Pointer *Next = nullptr;
    for (const Pointer *C : InVariable)
      if (C->Steady && comesBefore(N, *C) && (!Next || comesBefore(*C, *Next)))
        Next = C;
    return Next;
  };

  for (const Pointer *A : InVariable) {
    if (A->Marker.kind() != PartMarker::Named || Guess.varies(A->Any))
      continue;
    DenseMap<const Pointer *, std::shared_ptr<PartInfo>> Infos;
    const Pointer *Under = Below.lookup(A);
    for (const Visit &T : A->Visits) {
      Instruction &At = *T.S->A.I;
      auto Start = [&](const Pointer *N) -> Value * {
        Value *V = N ? inFirstThread(N->Offset) : nullptr;
        return V && hoist(V, At) ? V : nullptr;
      };
      auto It = find_if(Above[A], [&](const Pointer *B) {
        return Rule.holds(T, *A, *B) && Start(B);
      });
      const Pointer *Over = It == Above[A].end() ? nullptr : *It;
      // Only an index that is read from data can be negative here.
      bool HasFloor =
          Under && !T.Indirect && Start(Under) && Guess.varies(T.First);
      if ((!Over && !HasFloor) || !Start(A))
        continue;
      std::shared_ptr<PartInfo> &Info = Infos[Over];
      if (!Info)
        Info = std::make_shared<PartInfo>(
            PartInfo{{A->Marker.fact().Own,
                      Under ? Under->Marker.fact().Own : PartName(),
                      Over ? Over->Marker.fact().Own : PartName()},
                     Over ? Guess.describe(Over->First - A->First) : ""});
      PartBounds &Bounds = T.S->Part = {Info, Start(A), Start(Over), HasFloor};
      Bounds.StartBefore = HasFloor ? Start(Under) : nullptr;
      Bounds.EndAfter = Over ? Start(NextAbove(*Over)) : nullptr;
    }
  }
  for (const Pointer *A : InVariable)
    if (A->Marker.kind() >= PartMarker::Member)
      limitToSize(*A, Rule);
}

void Carver::run(MutableArrayRef<Site> Sites) {
  findNames();
  followMarkers();
  addVisits(Sites);
  MapVector<unsigned, SmallVector<Pointer *>> ByVariable;
  for (Pointer &N : Names)
    if (!N.Visits.empty())
      ByVariable[N.Variable].push_back(&N);
  for (auto &[Variable, InVariable] : ByVariable)
    if (count_if(InVariable, [](const Pointer *N) {
          return N->Marker.kind() == PartMarker::Named;
        }) <= MaxNames)
      carve(InVariable, Clears[Variable]);
}

void smemguard::findParts(Function &F, MutableArrayRef<Site> Sites,
                          ProvenanceBuilder &Tracker) {
  if (PartMarker::isIn(F))
    Carver(F, Tracker).run(Sites);
}
