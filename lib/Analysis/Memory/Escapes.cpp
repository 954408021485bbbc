//===- Escapes.cpp - Where a shared address gets out of sight -------------===//

#include "smemguard/Analysis/Memory/Origins.h"
#include "smemguard/Support/Target.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

/// Whether \p I may put a shared address where this analysis cannot follow.
bool Origins::letsAddressEscape(Instruction &I) const {
  auto IsShared = [&](const Value *V) {
    return (V->getType()->isAggregateType() ? Memory.holdsShared(of(V))
                                            : of(V).mayBeShared()) ||
           (isa<ConstantAggregate>(V) && cast<Constant>(V)->needsRelocation());
  };
  auto Leaks = [&](const Value *Stored, const Value *To) {
    return IsShared(Stored) &&
           (!Memory.isPrivate(of(To)) || !isTracked(Stored->getType()) ||
            isa<ConstantAggregate>(Stored));
  };
  if (auto *Store = dyn_cast<StoreInst>(&I))
    return Leaks(Store->getValueOperand(), Store->getPointerOperand());
  if (isa<InsertValueInst>(I))
    return Leaks(I.getOperand(0), &I) || Leaks(I.getOperand(1), &I);
  if (isa<LoadInst, ExtractValueInst>(I))
    return Memory.reinterprets(I) ||
           (I.getType()->isAggregateType() && Leaks(&I, &I));
  auto CopiesOut = [&](const Value *From, const Value *To) {
    return Memory.holdsShared(of(From)) && !Memory.isPrivate(of(To));
  };
  if (auto *Copy = dyn_cast<MemTransferInst>(&I))
    return CopiesOut(Copy->getRawSource(), Copy->getRawDest());
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I))
    return any_of(drop_begin(I.operand_values()), IsShared);
  if (auto *Call = dyn_cast<CallBase>(&I)) {
    if (Function *Followed = followedCallee(*Call))
      return any_of(Followed->args(), [&](Argument &Arg) {
        Value *Actual = Call->getArgOperand(Arg.getArgNo());
        return Arg.hasByValAttr()
                   ? CopiesOut(Actual, &Arg)
                   : isa<ConstantAggregate>(Actual) && IsShared(Actual);
      });
    if (carrier(I))
      return false;
    // Another unit may hand out addresses of its own variables.
    Function *Callee = Call->getCalledFunction();
    if (!Call->isInlineAsm() && !isa<IntrinsicInst>(Call))
      return !Callee || !(Callee->onlyAccessesInaccessibleMemOrArgMem() ||
                          isSystemCall(*Callee));
    SmallVector<Access, 2> Accesses = accessesOf(I);
    return any_of(Call->args(), [&](Value *Arg) {
      return IsShared(Arg) && !I.getType()->isIntegerTy(1) &&
             none_of(Accesses, [&](Access &A) { return A.Address == Arg; });
    });
  }
  if (isa<CmpInst, BinaryOperator>(I) || IsShared(&I))
    return false;
  if (isa<ReturnInst>(I))
    return I.getNumOperands() && isa<ConstantAggregate>(I.getOperand(0)) &&
           IsShared(I.getOperand(0));
  return any_of(I.operand_values(), IsShared);
}

static bool isInInitializer(const Constant &C) {
  return any_of(C.users(), [](const User *U) {
    if (auto *GV = dyn_cast<GlobalVariable>(U))
      return !GV->getName().starts_with("llvm.");
    return isa<Constant>(U) && isInInitializer(*cast<Constant>(U));
  });
}

void Origins::findOpenFunctions(Module &M, const Reachability &Graph) {
  bool AllOpen =
      any_of(Vars, [](auto &V) { return isInInitializer(*V.Global); });
  DenseSet<const Function *> Escaping;
  for (Function &F : M)
    if (any_of(instructions(F), [&](auto &I) { return letsAddressEscape(I); }))
      Escaping.insert(&F);

  for (Function &F : M) {
    if (F.isDeclaration() || Open.contains(&F) ||
        !(isKernel(F) || hasUnseenCallers(F)))
      continue;
    Reach R = Graph.from(F);
    if (AllOpen || !isKernel(F) ||
        any_of(R.Functions, [&](Function *G) { return Escaping.contains(G); }))
      Open.insert_range(R.Functions);
  }
}
