//===- Provenance.cpp - An address as a variable and an offset ------------===//

#include "Provenance.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace smemguard;

ProvenanceBuilder::ProvenanceBuilder(Module &M, const SharedVariables &Vars,
                                     Origins &Where)
    : Vars(Vars), Where(Where),
      B(M.getContext(), ConstantFolder(),
        IRBuilderCallbackInserter([this](Instruction *I) {
          I->setNoSanitizeMetadata();
          Made.emplace_back(I);
        })) {
  widenSignatures(M);
  widenObjects(M);
}

Provenance ProvenanceBuilder::none(Type *Of) {
  if (Of->isAggregateType())
    return {Constant::getNullValue(Of), Constant::getNullValue(Of)};
  return {B.getInt32(Provenance::NoVariable), B.getInt64(0)};
}

Provenance ProvenanceBuilder::of(Value *Address, Instruction &User) {
  Provenance Result;
  if (isPacked(*Address)) {
    Value *Word = wordOf(*Address, User);
    B.SetInsertPoint(&User);
    Result = unpack(Word, *Address);
  } else {
    Result = available(Address);
  }
  while (!Incomplete.empty())
    complete(*Incomplete.pop_back_val());
  return Result;
}

/// Computes operands before their users, without recursing: chains of pointer
/// bumps in unrolled loops run to thousands.
Provenance ProvenanceBuilder::available(Value *V) {
  SmallVector<Value *> Stack{V};
  while (!Stack.empty()) {
    Value *Top = Stack.back();
    size_t Size = Stack.size();
    auto Need = [&](Value *Operand) {
      if (Operand && !Done.contains(Operand))
        Stack.push_back(Operand);
    };
    if (auto *U = dyn_cast<User>(Top);
        U && !Done.contains(Top) && !Vars.lookup(Top) &&
        !Results.contains(Top) && !isPacked(*Top) && Where.namesVariable(Top)) {
      if (isa<SelectInst, InsertValueInst, ExtractValueInst>(U))
        for_each(drop_begin(U->operand_values(), isa<SelectInst>(U)), Need);
      else
        Need(Where.carrier(*U));
    }
    if (Stack.size() != Size)
      continue;
    if (!Done.contains(Top)) {
      Provenance P = compute(*Top);
      if (Origin O = Where.of(Top); O.isOneVariable())
        P.Id = B.getInt32(O.Variables.front());
      Done[Top] = P;
    }
    Stack.pop_back();
  }
  return Done[V];
}

Provenance ProvenanceBuilder::compute(Value &V) {
  if (const SharedVariable *Var = Vars.lookup(&V))
    return {B.getInt32(Var->Id), B.getInt64(0)};
  Provenance None = none(V.getType());
  if (!Where.namesVariable(&V))
    return None;

  if (isPacked(V)) {
    auto *I = dyn_cast<Instruction>(&V);
    Instruction &Next = I ? **I->getInsertionPointAfterDef()
                          : *cast<Argument>(V)
                                 .getParent()
                                 ->front()
                                 .getFirstNonPHIOrDbgOrAlloca();
    Value *Word = wordOf(V, Next);
    B.SetInsertPoint(&Next);
    return unpack(Word, V);
  }
  if (auto *Arg = dyn_cast<Argument>(&V))
    return ofArgument(*Arg);
  if (auto *Phi = dyn_cast<PHINode>(&V)) {
    Incomplete.push_back(Phi);
    B.SetInsertPoint(Phi);
    return {Where.of(Phi).isOneVariable() ? nullptr
                                          : B.CreatePHI(None.Id->getType(), 2),
            B.CreatePHI(None.Offset->getType(), 2)};
  }
  if (auto *I = dyn_cast<Instruction>(&V)) {
    B.SetInsertPoint(*I->getInsertionPointAfterDef());
    B.SetCurrentDebugLocation(I->getDebugLoc());
  }
  if (CallBase *Call = Results.lookup(&V))
    return Where.isRecursive(*Call->getCalledFunction())
               ? unpack(resultPart(*Call, 0), V)
               : Provenance{resultPart(*Call, 0), resultPart(*Call, 1)};
  if (auto *Select = dyn_cast<SelectInst>(&V)) {
    Provenance T = Done[Select->getTrueValue()],
               F = Done[Select->getFalseValue()];
    return {B.CreateSelect(Select->getCondition(), T.Id, F.Id),
            B.CreateSelect(Select->getCondition(), T.Offset, F.Offset)};
  }
  if (auto *Insert = dyn_cast<InsertValueInst>(&V)) {
    Value *Member = Insert->getInsertedValueOperand();
    Provenance Whole = Done[Insert->getAggregateOperand()],
               Part = encode(Done[Member], Member->getType());
    return {
        B.CreateInsertValue(Whole.Id, Part.Id, Insert->getIndices()),
        B.CreateInsertValue(Whole.Offset, Part.Offset, Insert->getIndices())};
  }
  if (auto *Part = dyn_cast<ExtractValueInst>(&V)) {
    Provenance Whole = Done[Part->getAggregateOperand()];
    return decode({B.CreateExtractValue(Whole.Id, Part->getIndices()),
                   B.CreateExtractValue(Whole.Offset, Part->getIndices())});
  }
  if (Value *Carrier = Where.carrier(cast<User>(V)))
    return advance(cast<User>(V), *Carrier);
  if (auto *Load = dyn_cast<LoadInst>(&V))
    return ofLoad(*Load);
  return None;
}

/// Whether the address \p V is used for anything but to access memory.
static bool mayMoveOn(Value &V) {
  return any_of(V.users(), [&](User *U) {
    auto &I = cast<Instruction>(*U);
    if (isa<CastInst>(I) || convertedAddress(I))
      return mayMoveOn(I);
    return none_of(accessesOf(I), [&](Access &A) { return A.Address == &V; });
  });
}

/// The offset of a 32-bit address is right only modulo 2^32, which will do
/// until \p Cast widens the address and 64-bit arithmetic moves it further.
Value *ProvenanceBuilder::widenOffset(CastInst &Cast, Value *Offset) {
  Value *Narrow = Cast.getOperand(0);
  const DataLayout &DL = Cast.getDataLayout();
  auto *Fixed = dyn_cast<ConstantInt>(Offset);
  if (DL.getTypeSizeInBits(Narrow->getType()) != 32 ||
      DL.getTypeSizeInBits(Cast.getType()) != 64 ||
      (Fixed && Fixed->getValue().isIntN(30)) || !mayMoveOn(Cast))
    return Offset;
  Narrow = B.CreateBitOrPointerCast(Narrow, B.getInt32Ty());
  Value *Start = B.CreateSub(Narrow, B.CreateTrunc(Offset, B.getInt32Ty()));
  return B.CreateSub(
      B.CreateIntCast(Narrow, B.getInt64Ty(), isa<SExtInst>(Cast)),
      B.CreateZExt(Start, B.getInt64Ty()));
}

/// Whether \p U sets, clears or flips only bits that hold a block's rank in its
/// cluster. That gives the same place in another block.
static bool changesOnlyRank(User &U, Value &Carrier, const DataLayout &DL) {
  unsigned Opcode = Operator::getOpcode(&U);
  if (!Instruction::isBitwiseLogicOp(Opcode))
    return false;
  KnownBits Other =
      computeKnownBits(U.getOperand(U.getOperand(0) == &Carrier), DL);
  return (Opcode == Instruction::And ? Other.One : Other.Zero).countr_one() >=
         abi::WindowBits;
}

/// The provenance of \p U, which moves the address in \p Carrier or converts
/// it.
Provenance ProvenanceBuilder::advance(User &U, Value &Carrier) {
  Provenance S = Done[&Carrier];
  Type *Wide = B.getInt64Ty();
  auto Add = [&](Value *Distance) {
    auto IsZero = [](Value *V) {
      return isa<Constant>(V) && cast<Constant>(V)->isNullValue();
    };
    if (!IsZero(Distance))
      S.Offset = IsZero(S.Offset) ? Distance : B.CreateAdd(S.Offset, Distance);
  };
  auto Widen = [&](Value *Distance) {
    return B.CreateSExtOrTrunc(Distance, Wide);
  };
  unsigned Opcode = Operator::getOpcode(&U);
  const DataLayout &DL = Vars[0].Global->getDataLayout();
  if (changesOnlyRank(U, Carrier, DL))
    return S;
  if (Opcode == Instruction::GetElementPtr) {
    unsigned Width = DL.getIndexTypeSizeInBits(U.getType());
    SmallMapVector<Value *, APInt, 4> Scales;
    APInt Fixed(Width, 0);
    cast<GEPOperator>(U).collectOffset(DL, Width, Scales, Fixed);
    for (const auto &[Index, Scale] : Scales)
      Add(Scale.isOne() ? Widen(Index)
                        : B.CreateMul(Widen(Index), B.getInt(Scale.sext(64))));
    Add(B.getInt(Fixed.sext(64)));
  } else if (Opcode == Instruction::Add) {
    Add(Widen(U.getOperand(U.getOperand(0) == &Carrier)));
  } else if (Instruction::isBinaryOp(Opcode)) {
    // Swizzles and roundings move the address by however much they change it.
    Add(B.CreateSExt(Opcode == Instruction::Sub ? B.CreateNeg(U.getOperand(1))
                                                : B.CreateSub(&U, &Carrier),
                     Wide));
  } else if (auto *Mask = dyn_cast<IntrinsicInst>(&U);
             Mask && Mask->getIntrinsicID() == Intrinsic::ptrmask) {
    Add(B.CreateSub(B.CreatePtrToInt(&U, Wide),
                    B.CreatePtrToInt(&Carrier, Wide)));
  } else if (auto *Cast = dyn_cast<CastInst>(&U)) {
    S.Offset = widenOffset(*Cast, S.Offset);
  }
  return S;
}

void ProvenanceBuilder::complete(Value &V) {
  if (auto *Arg = dyn_cast<Argument>(&V))
    return completeArgument(*Arg);
  if (auto *F = dyn_cast<Function>(&V))
    return completeResult(*F);
  auto &Phi = cast<PHINode>(V);
  if (auto *Word = cast_or_null<PHINode>(Words.lookup(&Phi))) {
    for (auto [In, Block] : zip(Phi.incoming_values(), Phi.blocks()))
      Word->addIncoming(Word->getBasicBlockIndex(Block) < 0
                            ? wordOf(*In, *Block->getTerminator())
                            : Word->getIncomingValueForBlock(Block),
                        Block);
    return;
  }
  Provenance P = Done[&Phi];
  for (auto [In, Block] : zip(Phi.incoming_values(), Phi.blocks())) {
    Provenance From = available(In);
    if (auto *Id = dyn_cast<PHINode>(P.Id))
      Id->addIncoming(From.Id, Block);
    cast<PHINode>(P.Offset)->addIncoming(From.Offset, Block);
  }
}

void ProvenanceBuilder::eraseUnused() {
  SmallSetVector<Instruction *, 32> Unused;
  for (Value *V : Made)
    if (auto *I = cast_or_null<Instruction>(V); I && !I->mayHaveSideEffects())
      Unused.insert(I);
  SmallPtrSet<Instruction *, 32> Live;
  SmallVector<Instruction *> Stack;
  for (Instruction *I : Unused)
    if (any_of(I->users(),
               [&](User *U) { return !Unused.contains(cast<Instruction>(U)); }))
      Stack.push_back(I);
  while (!Stack.empty())
    if (Instruction *I = Stack.pop_back_val(); Live.insert(I).second)
      for (Value *Operand : I->operand_values())
        if (auto *From = dyn_cast<Instruction>(Operand); Unused.contains(From))
          Stack.push_back(From);
  Unused.remove_if([&](Instruction *I) { return Live.contains(I); });
  for (Instruction *I : Unused)
    I->dropAllReferences();
  for (Instruction *I : Unused)
    I->eraseFromParent();
}
