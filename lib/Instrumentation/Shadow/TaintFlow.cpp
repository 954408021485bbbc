//===- TaintFlow.cpp - Where a value from shared memory can go ------------===//

#include "TaintFlow.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace smemguard;
using shadow::Cause;

/// Whether \p A may be a piece of a struct's copy that holds only padding.
static bool mayCopyPadding(const DataAccess &A) {
  if (!A.Note->MayBePadding || A.Bytes >= 16 || A.Count)
    return false;
  // The type of what a load in the source reads is never char's.
  const MDNode *Tag = A.I->getMetadata(LLVMContext::MD_tbaa);
  return isa<MemTransferInst>(A.I) ||
         (A.I->getType()->isIntegerTy() && !A.I->getFunction()->hasOptNone() &&
          !Tag && all_of(A.I->users(), IsaPred<StoreInst>));
}

Value *TaintFlow::shuffled(Instruction &I) {
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && !I.getType()->isStructTy() &&
                 Intrinsic::getBaseName(Call->getIntrinsicID())
                     .starts_with("llvm.nvvm.shfl.sync.")
             ? Call->getArgOperand(1)
             : nullptr;
}

SmallVector<Value *, 3> TaintFlow::inputsOf(Instruction &I) {
  if (auto *Or = dyn_cast<PossiblyDisjointInst>(&I); Or && Or->isDisjoint())
    return {};
  if (isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, PHINode,
          FreezeInst, GetElementPtrInst, ExtractElementInst>(I))
    return SmallVector<Value *, 3>(I.operand_values());
  if (Value *V = shuffled(I))
    return {V};
  auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || !Call->doesNotAccessMemory() || Call->getType()->isStructTy())
    return {};
  // Inline PTX may choose among several operands, or pack them.
  if (Call->isInlineAsm() ? Call->arg_size() == 1 && !Call->mayHaveSideEffects()
                          : isa<IntrinsicInst>(Call) && !Call->isConvergent())
    return SmallVector<Value *, 3>(Call->args());
  return {};
}

SmallVector<TaintUse, 2> TaintFlow::allUsesOf(Instruction &I) const {
  if (auto *Branch = dyn_cast<BranchInst>(&I);
      Branch && Branch->isUnconditional())
    return {};
  // The branch of a bounds check is not the program's.
  if (isa<BranchInst, SwitchInst>(I) && Users.has(I))
    return {{I.getOperand(0), Cause::Branch}};
  if (isa<ReturnInst>(I) && I.getNumOperands())
    return {{I.getOperand(0), Cause::None}};
  if (isa<LoadInst>(I))
    return {{I.getOperand(0), Cause::Address}};
  if (auto *Store = dyn_cast<StoreInst>(&I)) {
    SmallVector<TaintUse, 2> Uses{{Store->getPointerOperand(), Cause::Address}};
    if (!isa<AllocaInst>(getUnderlyingObject(Store->getPointerOperand())))
      Uses.push_back({Store->getValueOperand(), Cause::Stored});
    return Uses;
  }
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I))
    return {{I.getOperand(0), Cause::Address},
            {I.getOperand(1), Cause::Stored}};
  return {};
}

SmallVector<TaintUse, 2> TaintFlow::usesOf(Instruction &I) const {
  SmallVector<TaintUse, 2> Uses = allUsesOf(I);
  erase_if(Uses, [&](const TaintUse &U) { return !carries(U.Operand); });
  return Uses;
}

bool TaintFlow::isUsedAtOnce(const DataAccess &A) const {
  if (!A.reads() || !A.Address || A.Async || A.Note->OptedOut)
    return false;
  if (auto *Copy = dyn_cast<MemTransferInst>(A.I))
    return !mayCopyPadding(A) &&
           (arrayWrittenBy(*Copy) ||
            !isa<AllocaInst>(getUnderlyingObject(Copy->getRawDest())));
  auto *Update = dyn_cast<AtomicRMWInst>(A.I);
  return A.Kind == AccessKind::Update && A.Name == "atomic" &&
         !(Update && Update->getOperation() == AtomicRMWInst::Xchg) &&
         (!isa<CallBase>(A.I) || isa<IntrinsicInst>(A.I));
}

TaintFlow::TaintFlow(Body &Of, const Notes &Users)
    : Users(Users), Arrays(*Of.F) {
  // Forwards from the reads, noting where each value came from.
  SetVector<Value *> Reached;
  DenseMap<Value *, SmallVector<Value *, 2>> Sources;
  auto Flows = [&](Value *From, Value *To) {
    Reached.insert(To);
    Sources[To].push_back(From);
  };
  DenseMap<Value *, const LocalArray *> ArrayAt;
  auto Enters = [&](Value *From, const LocalArray *A) {
    if (A)
      Flows(From, (ArrayAt[A->Slot] = A)->Slot);
  };
  for (Event &E : Of.Events)
    for (const DataAccess &A : E.Accesses) {
      Needed |= isUsedAtOnce(A);
      if (!A.reads() || A.Note->OptedOut || mayCopyPadding(A))
        continue;
      if (isa<LoadInst>(E.I))
        Reached.insert(E.I);
      Enters(nullptr, Arrays.writtenBy(E.I));
    }
  for (Event &E : Of.Events)
    if (E.Callee && !E.I->use_empty())
      Reached.insert(E.I);
  SmallVector<Value *> Work;
  for (unsigned N = 0; N != Reached.size(); ++N) {
    Value *V = Reached[N];
    if (const LocalArray *A = ArrayAt.lookup(V)) {
      for (Instruction *Reader : A->Readers)
        if (isa<LoadInst>(Reader))
          Flows(V, Reader);
        else if (!isa<AllocaInst>(getUnderlyingObject(Reader->getOperand(0))))
          Work.push_back(V);
      continue;
    }
    for (User *U : V->users())
      if (is_contained(inputsOf(*cast<Instruction>(U)), V))
        Flows(V, U);
      else if (isa<StoreInst>(U) && U->getOperand(0) == V)
        Enters(V, Arrays.writtenBy(U));
  }

  // And back from the uses.
  for (Instruction &I : instructions(Of.F))
    for (const TaintUse &U : allUsesOf(I))
      Work.push_back(U.Operand);
  while (!Work.empty())
    if (Value *V = Work.pop_back_val();
        Reached.contains(V) && Carriers.insert(V).second)
      append_range(Work, Sources.lookup(V));
  Needed |= !Carriers.empty();
}
