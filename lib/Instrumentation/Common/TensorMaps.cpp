//===- TensorMaps.cpp - The box that a tensor copy moves ------------------===//
//
// A thread looks a map up at its first copy, and keeps the answer:
//
//   %known = phi i32 [0, %entry], [%box, %loop]
//   %box = call i32 @__smemguard_find_box(ptr %map, i32 %known, i32 <line + 1>)
//
// Where the unit can change a map on the device, it does so at every copy.
//
//===----------------------------------------------------------------------===//

#include "TensorMaps.h"
#include "PointerBounds.h"
#include "smemguard/Analysis/Sync/Sync.h"
#include "smemguard/IR/Names.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace smemguard;

/// A map that has changed may be used only after a fence that names tensormap.
static bool mayChangeMap(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return false;
  const Function *Callee = Call->getCalledFunction();
  if (Call->isInlineAsm() || (Callee && Callee->isIntrinsic()))
    return hasOpcode(I, {"tensormap", "fence.proxy.tensormap",
                         "fence.proxy.tensormap_generic"});
  return !Callee || (!isOurs(*Callee) && !Callee->onlyReadsMemory() &&
                     Callee->getName() != "vprintf" && !Call->doesNotReturn());
}

/// Whether the kernel undoes a swizzle by the address, as the tensor cores and
/// CuTe do. Its tiles may then start anywhere in the pattern.
static bool swizzlesAddresses(Function &F, ArrayRef<Site> Sites,
                              const Origins &Where) {
  return any_of(Sites, [](const Site &S) { return S.A.Shape.has_value(); }) ||
         any_of(instructions(F), [&](Instruction &I) {
           constexpr uint64_t PatternRow = 0x380;
           auto *Mask = I.getOpcode() == Instruction::And
                            ? dyn_cast<ConstantInt>(I.getOperand(1))
                            : nullptr;
           bool TakesRow = Mask && Mask->getValue().ule(PatternRow) &&
                           Mask->getZExtValue() >= 7;
           return (TakesRow || I.getOpcode() == Instruction::Xor) &&
                  Where.namesVariable(I.getOperand(0));
         });
}

/// \p Map as a constant distance from a value.
static std::pair<Value *, int64_t> split(Value *Map, const DataLayout &DL) {
  if (auto *Cast = dyn_cast<PtrToIntOperator>(Map))
    Map = Cast->getPointerOperand();
  int64_t Distance = 0;
  if (Map->getType()->isPointerTy())
    Map = GetPointerBaseWithConstantOffset(Map, Distance, DL);
  return {Map, Distance};
}

/// If the map is not found, the host is told \p Notice, unless that is 0.
static Value *findBox(IRBuilderBase &B, const Access &A, Value *Known,
                      unsigned Notice) {
  Value *Map = genericPointer(B, A.TensorMap);
  // The map of a copy that does not happen need not exist.
  for (const Guard &Test : A.Guards)
    Map = B.CreateSelect(B.CreateICmp(CmpInst::Predicate(Test.Predicate),
                                      Test.Operand, Test.Against),
                         Map, Constant::getNullValue(B.getPtrTy()));
  Type *Word = B.getInt32Ty();
  CallInst *Box =
      B.CreateCall(A.I->getModule()->getOrInsertFunction(
                       names::FindBox, Word, B.getPtrTy(), Word, Word),
                   {Map, Known, B.getInt32(Notice)});
  Box->setDoesNotThrow();
  Box->setNoSanitizeMetadata();
  return Box;
}

static Value *bytesOf(IRBuilderBase &B, const Access &A, Value *Box) {
  return B.CreateMul(B.CreateAnd(Box, ~abi::BoxTable::Period),
                     B.getInt32(A.Scale));
}

Value *smemguard::emitBoxBytes(IRBuilderBase &B, const Access &A) {
  return A.TensorMap ? bytesOf(B, A, findBox(B, A, B.getInt32(0), 0))
                     : B.getInt32(0);
}

void smemguard::findBoxes(Function &F, MutableArrayRef<Site> Sites,
                          const Origins &Where) {
  if (none_of(Sites, [](const Site &S) { return S.A.TensorMap; }))
    return;
  IRBuilder<> B(F.getContext());
  Type *Word = B.getInt32Ty();
  bool Changes = any_of(instructions(F), mayChangeMap),
       ByAddress = swizzlesAddresses(F, Sites, Where);
  MapVector<std::pair<Value *, int64_t>, AllocaInst *> Slots;
  DenseMap<AllocaInst *, const Site *> Last;
  for (Site &S : Sites) {
    Value *Map = S.A.TensorMap;
    if (!Map)
      continue;
    auto Key = split(Map, F.getDataLayout());
    AllocaInst *&Slot = Slots[Key];
    if (!Slot) {
      B.SetInsertPointPastAllocas(&F);
      Slot = B.CreateAlloca(Word);
      if (auto *Made = dyn_cast<Instruction>(Key.first);
          Made && !isa<AllocaInst>(Made))
        B.SetInsertPoint(*Made->getInsertionPointAfterDef());
      B.CreateStore(B.getInt32(0), Slot);
    }
    // A tile is often loaded as a run of boxes, which can then share a test.
    const Site *&Before = Last[Slot];
    if (Before && !Changes && Before->A.Guards.empty() &&
        Before->A.I->getParent() == S.A.I->getParent() &&
        Before->A.Scale == S.A.Scale) {
      S.Bytes = Before->Bytes;
      S.Period = Before->Period;
      continue;
    }
    Before = &S;
    B.SetInsertPoint(S.A.I);
    Value *Known = B.getInt32(0);
    if (!Changes)
      Known = B.CreateLoad(Word, Slot);
    Value *Box = findBox(B, S.A, Known, S.usersPlace().Line + 1);
    B.CreateStore(Box, Slot);
    S.Bytes = B.CreateZExt(bytesOf(B, S.A, Box), B.getInt64Ty());
    if (!ByAddress)
      S.Period =
          B.CreateShl(B.getInt32(64), B.CreateAnd(Box, abi::BoxTable::Period));
  }
  DominatorTree DT(F);
  PromoteMemToReg(to_vector(make_second_range(Slots)), DT);
}
