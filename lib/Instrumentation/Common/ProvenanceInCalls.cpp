//===- ProvenanceInCalls.cpp - Provenance in arguments and results --------===//
//
// A private function takes and returns the provenance of each address:
//
//   ptr @next(ptr %p)   =>
//   { ptr, i32, i64 } @next(ptr %p, i32 %id, i64 %offset)
//
//===----------------------------------------------------------------------===//

#include "Provenance.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

void ProvenanceBuilder::widenSignatures(Module &M) {
  for (Function *F : to_vector(make_pointer_range(M))) {
    if (F->isDeclaration() || Origins::hasUnseenCallers(*F))
      continue;
    auto Names = [&](const Value *V) { return Where.namesVariable(V); };
    bool ForResult = any_of(F->users(), Names);
    if (ForResult || any_of(make_pointer_range(F->args()), Names))
      widenSignature(*F, ForResult);
  }
}

/// The types of what goes with \p V, an argument or a result of \p F.
SmallVector<Type *, 2> ProvenanceBuilder::partsFor(Value &V, Function &F) {
  if (Where.isRecursive(F))
    return {B.getInt32Ty()};
  Provenance P = none(V.getType());
  return {P.Id->getType(), P.Offset->getType()};
}

/// The added values are poison until a provenance is asked for.
void ProvenanceBuilder::widenSignature(Function &F, bool ForResult) {
  SmallVector<Type *> Params(F.getFunctionType()->params());
  SmallVector<std::pair<unsigned, unsigned>> Positions;
  for (Argument &Arg : F.args())
    if (Where.namesVariable(&Arg)) {
      Positions.emplace_back(Arg.getArgNo(), Params.size());
      append_range(Params, partsFor(Arg, F));
    }
  Type *Result = F.getReturnType();
  if (ForResult) {
    SmallVector<Type *> Members{Result};
    append_range(Members, partsFor(**find_if(F.users(),
                                             [&](User *U) {
                                               return Where.namesVariable(U);
                                             }),
                                   F));
    Result = StructType::get(F.getContext(), Members);
  }
  auto Adapt = [&](AttributeList Attributes) {
    if (!ForResult)
      return Attributes;
    for (unsigned N : seq(F.arg_size()))
      Attributes = Attributes.removeParamAttribute(F.getContext(), N,
                                                   Attribute::Returned);
    return Attributes.removeAttributesAtIndex(F.getContext(),
                                              AttributeList::ReturnIndex);
  };

  Function *Wide =
      Function::Create(FunctionType::get(Result, Params, /*isVarArg=*/false),
                       F.getLinkage(), F.getAddressSpace());
  F.getParent()->getFunctionList().insert(F.getIterator(), Wide);
  Wide->copyAttributesFrom(&F);
  Wide->setAttributes(Adapt(F.getAttributes()));
  Wide->copyMetadata(&F, 0);
  Wide->takeName(&F);
  Wide->splice(Wide->begin(), &F);
  Where.replace(F, *Wide);
  auto Replace = [&](Value &Old, Value &New) {
    Where.replace(Old, New);
    Old.replaceAllUsesWith(&New);
    New.takeName(&Old);
  };
  for (auto [Old, New] : zip(F.args(), Wide->args()))
    Replace(Old, New);
  for (auto [Own, First] : Positions)
    Added[Wide->getArg(Own)] = First;
  for (BasicBlock &Block : *Wide)
    if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator());
        Return && ForResult)
      Return->setOperand(0, InsertValueInst::Create(PoisonValue::get(Result),
                                                    Return->getOperand(0), 0,
                                                    "", Return->getIterator()));

  for (User *U : make_early_inc_range(F.users())) {
    auto *Old = cast<CallInst>(U);
    SmallVector<Value *> Args(Old->args());
    for (Type *Ty : drop_begin(Params, Args.size()))
      Args.push_back(PoisonValue::get(Ty));
    CallInst *New = CallInst::Create(Wide, Args, "", Old->getIterator());
    New->setAttributes(Adapt(Old->getAttributes()));
    New->setCallingConv(Old->getCallingConv());
    New->setDebugLoc(Old->getDebugLoc());
    Instruction *Own = New;
    if (ForResult) {
      Own = ExtractValueInst::Create(New, 0, "", Old->getIterator());
      Own->setDebugLoc(Old->getDebugLoc());
      Results[Own] = New;
    }
    Replace(*Old, *Own);
    Old->eraseFromParent();
  }
  F.eraseFromParent();
}

/// What goes with \p V into a call of \p To, or into its result.
SmallVector<Value *, 2> ProvenanceBuilder::send(Value &V, Function &To,
                                                Instruction &Before) {
  if (Where.isRecursive(To))
    return {wordOf(V, Before)};
  Provenance P = available(&V);
  return {P.Id, P.Offset};
}

Provenance ProvenanceBuilder::ofArgument(Argument &Arg) {
  auto It = Added.find(&Arg);
  if (It == Added.end())
    return none(Arg.getType());
  Incomplete.push_back(&Arg);
  Function &F = *Arg.getParent();
  return {F.getArg(It->second), F.getArg(It->second + 1)};
}

Value *ProvenanceBuilder::resultPart(CallBase &Call, unsigned N) {
  if (Returning.insert(Call.getCalledFunction()).second)
    Incomplete.push_back(Call.getCalledFunction());
  return B.CreateExtractValue(&Call, N + 1);
}

void ProvenanceBuilder::completeArgument(Argument &Arg) {
  Function &F = *Arg.getParent();
  for (User *U : F.users()) {
    auto &Call = cast<CallBase>(*U);
    for (auto [N, Part] :
         enumerate(send(*Call.getArgOperand(Arg.getArgNo()), F, Call)))
      Call.setArgOperand(Added.lookup(&Arg) + N, Part);
  }
}

void ProvenanceBuilder::completeResult(Function &F) {
  for (BasicBlock &Block : F)
    if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator())) {
      Value *Whole = Return->getReturnValue();
      SmallVector<Value *, 2> Parts = send(
          *cast<InsertValueInst>(Whole)->getInsertedValueOperand(), F, *Return);
      B.SetInsertPoint(Return);
      for (auto [N, Part] : enumerate(Parts))
        Whole = B.CreateInsertValue(Whole, Part, N + 1);
      Return->setOperand(0, Whole);
    }
}
