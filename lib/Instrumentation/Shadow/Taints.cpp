//===- Taints.cpp - Finds where unwritten values matter -------------------===//
//
// Each value that comes from shared memory has a taint, which names the read of
// unwritten memory that it stems from. Nearly all are zero, so they are worked
// out on a side path, and kept in local memory:
//
//   seen = dirty | the taint of each granule that this run of code has read
//   if (seen) { dirty = 1; follow each instruction; report each use }
//   else      { clear the taint of each granule that it has written }
//
//===----------------------------------------------------------------------===//

#include "ShadowCode.h"
#include "TaintFlow.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace smemguard;
using shadow::Cause;

namespace {
/// Instructions of one block in which no shared load follows a shared store.
struct Run {
  SmallVector<Instruction *> Members;
  Instruction *Before = nullptr;
  /// The phis that the block feeds, if this is its last run, and with what.
  SmallVector<std::pair<PHINode *, Value *>> Fed;
};

class TaintChecker {
public:
  TaintChecker(Body &Of, const Notes &Users, ShadowCode &B)
      : Of(Of), Flow(Of, Users), B(B) {}
  void check();

private:
  ArrayRef<DataAccess> accessesAt(const Instruction &I) const {
    const Event *E = Of.At.lookup(&I);
    return E ? ArrayRef(E->Accesses) : ArrayRef<DataAccess>();
  }
  bool isRead(const DataAccess &A) const {
    return Flow.isUsedAtOnce(A) || (A.reads() && Flow.carries(A.I));
  }
  void findRuns(BasicBlock &Block);
  Value *place(const DataAccess &A, unsigned Granule);
  Value *slot(Value *V, bool Incoming = false);
  Value *element(const LocalArray &A, Instruction &I, Value *Pointer,
                 unsigned N);
  Value *taintOf(Value *V);
  Value *combine(Instruction &I);
  Value *loadTaint(const DataAccess &A);
  void storeTaint(const DataAccess &A, Value *Taint);
  void use(Value *Taint, Instruction &I, Cause Why, Value *Pointer = nullptr);
  void follow(Instruction &I);
  void shuffle(Instruction &I);
  void emit(const Run &R);

  Body &Of;
  TaintFlow Flow;
  ShadowCode &B;
  std::vector<Run> Runs{1};
  DenseMap<const Value *, unsigned> RunOf;
  /// Nonzero once the thread has met a taint. Its slots are valid from then on.
  AllocaInst *Dirty = nullptr, *Slots = nullptr;
  DenseMap<std::pair<const Value *, unsigned>, unsigned> SlotNumbers;
  SmallVector<CallInst *> Clearings;
  /// The taints of the present run's values, and those that shuffles and calls
  /// have brought.
  DenseMap<const Value *, Value *> Taints, Imported;
};
} // namespace

void TaintChecker::findRuns(BasicBlock &Block) {
  bool HasStored = false;
  auto EndRun = [&](Instruction &Before) {
    HasStored = false;
    if (Runs.back().Members.empty() && Runs.back().Fed.empty())
      return;
    Runs.back().Before = &Before;
    Runs.emplace_back();
  };
  bool FollowsStrong = false;
  for (Instruction &I : Block) {
    const Event *E = Of.At.lookup(&I);
    ArrayRef<DataAccess> Accesses = accessesAt(I);
    bool Reads = any_of(Accesses, [&](auto &A) { return isRead(A); });
    bool Writes = any_of(
        Accesses, [](auto &A) { return A.writes() && A.Address && !A.Async; });
    // Another thread may learn of a write from these.
    bool IsStrong = (E && (!E->Orderings.empty() || E->Callee)) ||
                    I.isVolatile() || I.isAtomic();
    if (!I.isTerminator() &&
        (IsStrong || FollowsStrong || (Reads && HasStored) ||
         (Flow.carries(&I) && TaintFlow::shuffled(I))))
      EndRun(I);
    FollowsStrong = IsStrong;
    if (Reads || Writes || Flow.carries(&I) || !Flow.usesOf(I).empty() ||
        Flow.arrayReadBy(I) || Flow.arrayWrittenBy(I)) {
      Runs.back().Members.push_back(&I);
      RunOf[&I] = Runs.size() - 1;
    }
    HasStored |= Writes;
    // Its taint must be there when it has run.
    if (IsStrong && Writes && !Flow.carries(&I))
      EndRun(I);
  }
  for (BasicBlock *Next : successors(&Block))
    for (PHINode &Phi : Next->phis())
      if (Flow.carries(&Phi))
        Runs.back().Fed.push_back({&Phi, Phi.getIncomingValueForBlock(&Block)});
  EndRun(*Block.getTerminator());
}

Value *TaintChecker::place(const DataAccess &A, unsigned Granule) {
  Value *Plane = B.call("inline_taints", B.getPtrTy(),
                        {B.S.Block, B.low(), B.high(), B.plan()});
  return B.CreateConstGEP1_32(B.getInt32Ty(),
                              B.CreateGEP(B.getInt32Ty(), Plane, B.granule(A)),
                              Granule);
}

/// A phi has a second slot, in which its predecessors leave the next taint.
Value *TaintChecker::slot(Value *V, bool Incoming) {
  unsigned Number =
      SlotNumbers.try_emplace({V, Incoming}, SlotNumbers.size()).first->second;
  return B.CreateConstGEP1_32(B.getInt32Ty(), Slots, Number);
}

/// The slot of the Nth element that \p I touches.
Value *TaintChecker::element(const LocalArray &A, Instruction &I,
                             Value *Pointer, unsigned N) {
  Value *First = slot(A.Slot);
  for (unsigned Next = 1; Next != A.elements(); ++Next)
    if (!SlotNumbers.try_emplace({A.Slot, Next}, SlotNumbers.size()).second)
      break;
  Value *Index = B.CreateBinaryIntrinsic(Intrinsic::umin, A.index(B, Pointer),
                                         B.getInt64(A.elements() - A.span(I)));
  return B.CreateConstGEP1_32(B.getInt32Ty(),
                              B.CreateGEP(B.getInt32Ty(), First, Index), N);
}

Value *TaintChecker::taintOf(Value *V) {
  if (!Flow.carries(V))
    return B.getInt32(0);
  Value *Known = Taints.lookup(V);
  return Known ? Known
               : B.CreateLoad(B.getInt32Ty(), slot(V), /*isVolatile=*/true);
}

Value *TaintChecker::combine(Instruction &I) {
  if (isa<PHINode>(I))
    return B.CreateLoad(B.getInt32Ty(), slot(&I, /*Incoming=*/true),
                        /*isVolatile=*/true);
  if (Value *Brought = Imported.lookup(&I))
    return Brought;
  auto Either = [&](Value *One, Value *Other) {
    return One == B.getInt32(0) ? Other
           : Other == B.getInt32(0)
               ? One
               : B.CreateBinaryIntrinsic(Intrinsic::umax, One, Other);
  };
  auto *Select = dyn_cast<SelectInst>(&I);
  if (Select && Select->getCondition()->getType()->isVectorTy())
    return B.getInt32(0);
  if (Select) {
    Value *IfTrue = taintOf(Select->getTrueValue());
    Value *IfFalse = taintOf(Select->getFalseValue());
    Value *Chooser = taintOf(Select->getCondition());
    // With two equal values to choose from, a bad condition does no harm.
    if (I.getType()->isIntegerTy())
      Chooser = B.CreateSelect(
          B.CreateAnd(B.CreateFreeze(B.CreateICmpEQ(Select->getTrueValue(),
                                                    Select->getFalseValue())),
                      B.CreateIsNull(Either(IfTrue, IfFalse))),
          B.getInt32(0), Chooser);
    return Either(Chooser,
                  B.CreateSelect(B.CreateFreeze(Select->getCondition()), IfTrue,
                                 IfFalse));
  }
  Value *Taint = B.getInt32(0);
  SmallVector<Value *, 3> Inputs = TaintFlow::inputsOf(I);
  for (Value *Input : Inputs)
    Taint = Either(Taint, taintOf(Input));
  // A good operand may decide the result alone.
  if (I.getType()->isIntegerTy() &&
      is_contained({Instruction::And, Instruction::Or, Instruction::Mul},
                   I.getOpcode()))
    for (Value *Input : Inputs)
      Taint = B.CreateSelect(
          B.CreateAnd(B.CreateIsNull(taintOf(Input)),
                      B.CreateFreeze(B.CreateICmpEQ(
                          Input, ConstantExpr::getBinOpAbsorber(I.getOpcode(),
                                                                I.getType())))),
          B.getInt32(0), Taint);
  return Taint;
}

Value *TaintChecker::loadTaint(const DataAccess &A) {
  if (B.isFast(A) && B.granules(A) == 1) {
    Value *Held = B.CreateLoad(B.getInt32Ty(), place(A, 0));
    Value *Own = B.CreateOr(B.CreateAnd(B.address(A), abi::WindowMask),
                            B.K.site(A) << shadow::TaintAddressBits);
    return B.CreateSelect(B.CreateICmpEQ(Held, B.getInt32(shadow::Unwritten)),
                          Own, Held);
  }
  return B.call("load_taint", B.getInt32Ty(),
                {B.S.Block, B.getInt32(B.K.site(A)), B.address(A), B.bytes(A)});
}

void TaintChecker::storeTaint(const DataAccess &A, Value *Taint) {
  if (B.isFast(A)) {
    // Loads are served by the multiprocessor's cache, and stores go through it.
    Value *Differs = B.getFalse();
    for (unsigned N = 0; N != B.granules(A); ++N)
      Differs = B.CreateOr(
          B.CreateICmpNE(B.CreateLoad(B.getInt32Ty(), place(A, N)), Taint),
          Differs);
    Instruction *Next = B.enterIf(Differs);
    for (unsigned N = 0; N != B.granules(A); ++N)
      B.CreateStore(Taint, place(A, N));
    return B.SetInsertPoint(Next);
  }
  Value *Address = B.address(A), *Bytes = B.bytes(A);
  std::optional<SyncOperand> Ranks =
      B.K.InCluster && A.Async ? multicastRanks(*A.I) : std::nullopt;
  Bytes = B.CreateSelect(B.isUnknown(A), B.getInt32(shadow::Unwritten), Bytes);
  if (Ranks)
    B.call("store_multicast", {B.S.Block, Address, Bytes, B.integer(*Ranks)});
  else if (A.Pieces > 1 && A.Collective && A.Unknown.empty())
    B.call("store_rows", B.getVoidTy(),
           {B.S.Block, Address, Bytes, B.getInt32(A.Pieces), B.stride(A)})
        ->setConvergent();
  else
    B.call("store_taint",
           {B.S.Block, Address, A.Holes ? B.getInt32(A.Bytes) : Bytes, Taint});
}

/// If there is a \p Pointer, it has to be to global memory.
void TaintChecker::use(Value *Taint, Instruction &I, Cause Why,
                       Value *Pointer) {
  if (Pointer && isa<AllocaInst>(getUnderlyingObject(Pointer)))
    return;
  if (Pointer)
    Taint = B.CreateSelect(
        B.CreateIntrinsic(Intrinsic::nvvm_isspacep_global,
                          B.CreateAddrSpaceCast(Pointer, B.getPtrTy())),
        Taint, B.getInt32(0));
  ArrayRef<DataAccess> Accesses = accessesAt(I);
  Instruction *Next = B.enterIf(B.CreateIsNotNull(Taint), /*IsRare=*/true);
  B.call("use_taint",
         {B.S.Block, Taint,
          B.getInt32(Accesses.empty() ? B.K.site(I, "use")
                                      : B.K.site(Accesses.front())),
          B.getInt32(uint32_t(Why))});
  B.SetInsertPoint(Next);
}

/// Works out all that \p I does to taints.
void TaintChecker::follow(Instruction &I) {
  Value *Stored = B.getInt32(0);
  Value *Target = isa<StoreInst>(I)    ? getLoadStorePointerOperand(&I)
                  : I.getNumOperands() ? I.getOperand(0)
                                       : nullptr;
  for (const TaintUse &U : Flow.usesOf(I)) {
    Value *Taint = taintOf(U.Operand);
    if (U.Why == Cause::None) {
      B.CreateStore(Taint, B.returnedTaint());
      continue;
    }
    if (U.Why == Cause::Stored)
      Stored = Taint;
    if (U.Why != Cause::Stored || accessesAt(I).empty() ||
        !accessesAt(I).front().Note->IsInside)
      use(Taint, I, U.Why, U.Why == Cause::Stored ? Target : nullptr);
  }
  if (const LocalArray *A = Flow.arrayReadBy(I)) {
    // As in shared memory, a copy is good if any part of it is.
    Value *Taint = nullptr, *From = I.getOperand(isa<LoadInst>(I) ? 0 : 1);
    for (unsigned N = 0; N != A->span(I); ++N) {
      Value *Held = B.CreateLoad(B.getInt32Ty(), element(*A, I, From, N),
                                 /*isVolatile=*/true);
      Taint = N ? B.CreateBinaryIntrinsic(Intrinsic::umin, Taint, Held) : Held;
    }
    if (isa<LoadInst>(I))
      Taints[&I] = Taint;
    else if (Taint)
      use(Stored = Taint, I, Cause::Stored, Target);
  }
  for (const DataAccess &A : accessesAt(I)) {
    if (isRead(A)) {
      Value *Taint = loadTaint(A);
      if (isa<LoadInst>(I))
        Taints[&I] = Taint;
      else if (A.writes())
        use(Taint, I, Cause::Atomic);
      else
        use(Stored = Taint, I, Cause::Stored, Target);
    }
    if (A.writes() && A.Address && !A.Async)
      storeTaint(A, Stored);
  }
  if (const LocalArray *A = Flow.arrayWrittenBy(I)) {
    if (isa<StoreInst>(I))
      Stored = taintOf(I.getOperand(0));
    for (unsigned N = 0; N != A->span(I); ++N)
      B.CreateStore(Stored, element(*A, I, Target, N), /*isVolatile=*/true);
  }
  if (!Flow.carries(&I))
    return;
  if (!isa<LoadInst>(I)) {
    Value *Taint = combine(I);
    Taints[&I] = Taint;
  }
  if (any_of(I.users(), [&](User *U) {
        return RunOf.contains(U) &&
               (RunOf.at(U) != RunOf.at(&I) || isa<PHINode>(U));
      }))
    B.CreateStore(Taints[&I], slot(&I), /*isVolatile=*/true);
}

/// Every lane has to take part, so this is not left to the slow path.
void TaintChecker::shuffle(Instruction &I) {
  auto &Call = cast<IntrinsicInst>(I);
  B.SetInsertPoint(&I);
  Taints.clear();
  SmallVector<Value *> Arguments(Call.args());
  Arguments[1] =
      B.CreateSelect(B.CreateIsNull(B.CreateLoad(B.getInt32Ty(), Dirty)),
                     B.getInt32(0), taintOf(Arguments[1]));
  StringRef Name = Intrinsic::getBaseName(Call.getIntrinsicID());
  Imported[&I] = B.CreateIntrinsic(
      Intrinsic::lookupIntrinsicID((Name.drop_back(3) + "i32").str()), {},
      Arguments);
}

void TaintChecker::emit(const Run &R) {
  B.SetInsertPoint(R.Before);
  Type *I32 = B.getInt32Ty();
  Value *WasDirty = B.CreateLoad(I32, Dirty), *Seen = WasDirty;
  for (Instruction *I : R.Members) {
    if (Value *Brought = Imported.lookup(I))
      Seen = B.CreateOr(Seen, Brought);
    for (const DataAccess &A : accessesAt(*I))
      if (isRead(A))
        // A value is good if any part of it is, so one granule can clear it.
        Seen = B.CreateOr(Seen, B.isFast(A) ? B.CreateLoad(I32, place(A, 0))
                                            : loadTaint(A));
  }
  Instruction *Slow = nullptr, *Fast = nullptr;
  SplitBlockAndInsertIfThenElse(
      B.CreateIsNotNull(Seen), R.Before, &Slow, &Fast,
      MDBuilder(B.getContext()).createUnlikelyBranchWeights());
  B.SetInsertPoint(Fast);
  for (Instruction *I : R.Members)
    for (const DataAccess &A : accessesAt(*I))
      if (A.writes() && A.Address && !A.Async && !isRead(A))
        storeTaint(A, B.getInt32(0));

  B.SetInsertPoint(Slow);
  Instruction *Cleared = B.enterIf(B.CreateIsNull(WasDirty));
  Clearings.push_back(
      B.call("clear_taints", B.getVoidTy(), {B.S.Block, Slots, B.getInt32(0)}));
  B.SetInsertPoint(Cleared);
  B.CreateStore(B.getInt32(1), Dirty);
  Taints.clear();
  for (Instruction *I : R.Members)
    follow(*I);
  for (auto [Phi, V] : R.Fed)
    B.CreateStore(taintOf(V), slot(Phi, /*Incoming=*/true),
                  /*isVolatile=*/true);
}

void TaintChecker::check() {
  for (BasicBlock &Block : *Of.F)
    findRuns(Block);
  Runs.pop_back();
  B.SetInsertPoint(Of.F->getEntryBlock().begin());
  Dirty = B.CreateAlloca(B.getInt32Ty());
  Slots = B.CreateAlloca(B.getInt32Ty());
  B.SetInsertPointPastAllocas(Of.F);
  B.CreateStore(B.getInt32(0), Dirty);

  for (Event &E : Of.Events)
    if (E.Callee && !E.I->getType()->isVoidTy()) {
      B.SetInsertPoint(E.I);
      B.CreateStore(B.getInt32(0), B.returnedTaint());
      B.SetInsertPoint(E.I->getNextNode());
      Imported[E.I] = B.CreateLoad(B.getInt32Ty(), B.returnedTaint());
      B.CreateStore(B.getInt32(0), B.returnedTaint());
    }
  for (Run &R : Runs) {
    if (!R.Members.empty() && TaintFlow::shuffled(*R.Members.front()))
      shuffle(*R.Members.front());
    if (Flow.isNeeded()) {
      emit(R);
      continue;
    }
    B.SetInsertPoint(R.Before);
    for (Instruction *I : R.Members)
      follow(*I);
  }
  // Others may see asynchronous work complete before this thread goes on.
  for (Event &E : Of.Events)
    for (const DataAccess &A : E.Accesses)
      if (A.writes() && A.Address && A.Async) {
        B.SetInsertPoint(E.I);
        storeTaint(A, B.getInt32(0));
      }
  Slots->setAllocatedType(
      ArrayType::get(B.getInt32Ty(), SlotNumbers.size() + 1));
  for (CallInst *Call : Clearings)
    Call->setArgOperand(2, B.getInt32(SlotNumbers.size()));
}

bool smemguard::hasTaintUses(Body &Of, const Notes &Users) {
  return TaintFlow(Of, Users).isNeeded();
}

void smemguard::checkTaints(Body &Of, const Notes &Users, ShadowCode &B) {
  TaintChecker(Of, Users, B).check();
}
