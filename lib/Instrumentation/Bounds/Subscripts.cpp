//===- Subscripts.cpp - Mark subscripts for the strict checks -------------===//
//
// Only the frontend's own getelementptrs tell `tile[y][x]` from a walk across
// rows, and the optimiser flattens them. So each subscript is marked first:
//
//   %p = getelementptr [32 x float], ptr %row, i64 0, i64 %x
//   call i1 @__smemguard_subscript(ptr %p, i64 %x, i64 32, i64 4, i64 <kind>)
//   store float %v, ptr %p
//
//===----------------------------------------------------------------------===//

#include "Instrumentation/Prepare/Markers.h"
#include "PlaceTests.h"
#include "smemguard/Analysis/Analyses.h"
#include "smemguard/Analysis/Memory/Origins.h"
#include "smemguard/IR/Names.h"
#include "smemguard/IR/Unit.h"
#include "smemguard/Passes/Steps.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

using Dereference = std::pair<Value *, AccessKind>;

/// The argument that \p V is, perhaps by way of its -O0 stack slot.
static Argument *asArgument(Value *V) {
  V = V->stripPointerCasts();
  auto *Load = dyn_cast<LoadInst>(V);
  if (!Load || !isa<AllocaInst>(Load->getPointerOperand()))
    return dyn_cast<Argument>(V);
  Value *Stored = nullptr;
  for (User *U : Load->getPointerOperand()->users())
    if (!isa<LoadInst>(U) &&
        (!isa<StoreInst>(U) || std::exchange(Stored, U->getOperand(0))))
      return nullptr;
  return dyn_cast_or_null<Argument>(Stored);
}

/// The addresses that \p I is sure to access: itself or, as with atomicAdd, in
/// a callee that has no branch.
static SmallVector<Dereference, 2> dereferences(Instruction &I,
                                                unsigned Depth = 3) {
  SmallVector<Dereference, 2> Found;
  for (const Access &A : accessesOf(I))
    if (A.Address && A.Bytes && A.Guards.empty() && A.Lanes == 32)
      Found.emplace_back(A.Address, A.Kind);
  auto *Call = dyn_cast<CallBase>(&I);
  Function *Callee = Call && Depth ? Origins::followedCallee(*Call) : nullptr;
  if (!Callee || Callee->size() != 1 || !hasNItemsOrLess(Callee->front(), 32))
    return Found;
  for (Instruction &Inner : Callee->front())
    for (auto [Address, Kind] : dereferences(Inner, Depth - 1))
      if (Argument *Arg = asArgument(Address))
        Found.emplace_back(Call->getArgOperand(Arg->getArgNo()), Kind);
  return Found;
}

namespace {
struct Subscript {
  Value *Index;
  ArrayType *Array;
};
} // namespace

/// The subscripts that select \p Address, outermost first. Pointer arithmetic
/// ends the search: what lies behind it only said where to start.
static SmallVector<Subscript, 2> subscripts(Value *Address,
                                            const SharedVariables &Vars) {
  SmallVector<Subscript, 2> Found;
  while (auto *GEP = dyn_cast<GEPOperator>(Address)) {
    if (!GEP->hasIndices())
      break;
    Address = GEP->getPointerOperand();
    const SharedVariable *Whole = Vars.lookup(Address->stripPointerCasts());
    SmallVector<Subscript, 2> Own;
    Type *Ty = GEP->getSourceElementType();
    for (Value *Index : drop_begin(GEP->indices())) {
      auto *Array = dyn_cast<ArrayType>(Ty);
      auto *Fixed = dyn_cast<ConstantInt>(Index);
      // A last member of length 0 or 1 stands for any length, and the variable
      // as a whole has the ordinary check.
      if (Array && Array->getNumElements() > 1 &&
          !(Whole && Whole->Global->getValueType() == Array) &&
          !(Fixed && Fixed->getValue().ult(Array->getNumElements())))
        Own.push_back({Index, Array});
      Ty = GetElementPtrInst::getTypeAtIndex(Ty, Index);
    }
    Found.insert(Found.begin(), Own.begin(), Own.end());
    auto *First = dyn_cast<ConstantInt>(GEP->getOperand(1));
    if (!First || !First->isZero() || GEP->getNumIndices() == 1)
      break;
  }
  return Found;
}

bool smemguard::markSubscripts(Module &M, ModuleAnalysisManager &AM,
                               const Options &Opts) {
  if (Opts.Bounds != BoundsMode::Strict || isChecked(M) ||
      M.getFunction(names::Subscript))
    return false;
  const SharedVariables &Vars = AM.getResult<SharedVariablesAnalysis>(M);
  const Origins &Where = *AM.getResult<LocalOriginsAnalysis>(M);
  const FunctionSet &Unaffected = AM.getResult<UnaffectedAnalysis>(M);
  SmallVector<std::pair<Instruction *, Dereference>> Marked;
  for (Function &F : M)
    if (!F.isDeclaration() && !Unaffected.contains(&F) &&
        isUserFile(M, locate(F).File))
      for (Instruction &I : instructions(F))
        for (Dereference D : dereferences(I))
          if (Origin O = Where.ofAddress(D.first, AddressForm::Generic, I);
              D.first->getType()->isPointerTy() &&
              (!O.Variables.empty() || (O.Flags & Origin::Unknown)))
            Marked.emplace_back(&I, D);

  IRBuilder<> B(M.getContext());
  Type *Wide = B.getInt64Ty();
  for (auto [I, D] : Marked)
    for (auto [Index, Array] : subscripts(D.first, Vars)) {
      Function *Marker = declareMarker(
          M, names::Subscript,
          FunctionType::get(B.getInt1Ty(),
                            {B.getPtrTy(), Wide, Wide, Wide, Wide}, false));
      B.SetInsertPoint(I);
      Value *Within =
          B.CreateCall(Marker, {B.CreateAddrSpaceCast(D.first, B.getPtrTy()),
                                B.CreateSExtOrTrunc(Index, Wide),
                                B.getInt64(Array->getNumElements()),
                                B.getInt64(M.getDataLayout().getTypeAllocSize(
                                    Array->getElementType())),
                                B.getInt64(unsigned(D.second))});
      if (Opts.Recover)
        skipIf(B.CreateNot(Within), *I);
    }
  return !Marked.empty();
}
