//===- Regions.cpp - What a branch may do before its arms meet ------------===//

#include "smemguard/Analysis/Interpreter/Regions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace smemguard;

static bool mayHoldAddress(const Type &Ty) {
  return !Ty.isFloatingPointTy() &&
         !(Ty.isIntegerTy() && Ty.getIntegerBitWidth() < 64);
}

static Value *objectOf(Value *Pointer) {
  return getUnderlyingObject(Pointer, /*MaxLookup=*/64);
}

void Regions::summarise(Instruction &I, Region &R) {
  unsigned Effects = effectsOf(I);
  R.Effects |= Effects;
  if (auto *Call = dyn_cast<CallBase>(&I); Call && (Effects & Stores)) {
    R.StoresAnywhere |= Effects & NamesShared;
    if (auto *Fill = dyn_cast<MemIntrinsic>(Call))
      R.Targets.insert(objectOf(Fill->getRawDest()));
    else
      for (Value *Argument : Call->args())
        if (Argument->getType()->isPointerTy())
          R.CalleeTargets.insert(objectOf(Argument));
  } else if (Effects & Stores) {
    R.Targets.insert(objectOf(I.getOperand(isa<StoreInst>(I))));
  }
  if (I.isLifetimeStartOrEnd() || isa<AddrSpaceCastInst, ICmpInst>(I) ||
      (isa<GetElementPtrInst>(I) && I.getType()->isPointerTy()))
    return;
  for (const Use &Op : I.operands()) {
    if (isa<Constant>(Op) ||
        !(Op->getType()->isPointerTy() || Op->getType()->isAggregateType()))
      continue;
    if (isa<StoreInst>(I) && Op.getOperandNo() == 1)
      R.Written.insert(objectOf(Op));
    else if (!isa<LoadInst>(I))
      R.Escaping.insert(objectOf(Op));
    else if (mayHoldAddress(*I.getType()))
      R.Read.insert(objectOf(Op));
  }
}

const Region &Regions::after(BasicBlock &Branch) {
  auto [It, New] = Known.try_emplace(&Branch);
  Region &R = It->second;
  if (!New)
    return R;
  Function &F = *Branch.getParent();
  const PostDominatorTree &Tree = FAM.getResult<PostDominatorTreeAnalysis>(F);
  if (const DomTreeNode *Node = Tree.getNode(&Branch); Node && Node->getIDom())
    R.Join = Node->getIDom()->getBlock();

  SmallSetVector<BasicBlock *, 16> Blocks;
  auto AddSuccessors = [&](BasicBlock *BB) {
    for (BasicBlock *Next : successors(BB))
      if (Next != R.Join)
        Blocks.insert(Next);
  };
  AddSuccessors(&Branch);
  for (size_t Next = 0; Next != Blocks.size(); ++Next)
    AddSuccessors(Blocks[Next]);
  R.HasLoop = Blocks.contains(&Branch);

  for (BasicBlock *BB : Blocks)
    for (Instruction &I : *BB) {
      ++R.Size;
      summarise(I, R);
      if (any_of(I.users(), [&](User *U) {
            return !Blocks.contains(cast<Instruction>(U)->getParent());
          }))
        R.Results.push_back(&I);
    }
  if (R.Join)
    for (PHINode &Phi : R.Join->phis()) {
      summarise(Phi, R);
      R.Results.push_back(&Phi);
    }
  for (Instruction *Result : R.Results)
    R.Escaping.insert(objectOf(Result));
  return R;
}
