//===- Regions.cpp - What a branch may do before its arms meet ------------===//

#include "smemguard/Analysis/Interpreter/Regions.h"
#include "smemguard/Analysis/Sync/Sync.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

static bool exits(const Instruction &I) { return anySync(I, Sync::Exits); }

bool Regions::mayExit(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || Callee->isDeclaration())
    return exits(I);
  if (!Exiting) {
    Exiting.emplace();
    for (const Function &F : *I.getModule())
      if (any_of(instructions(F), exits))
        Exiting->insert(&F);
    for (size_t Next = 0; Next != Exiting->size(); ++Next)
      for (const User *U : (*Exiting)[Next]->users())
        if (const auto *Caller = dyn_cast<CallBase>(U))
          Exiting->insert(Caller->getFunction());
  }
  return Exiting->contains(Callee);
}

static bool mayHoldAddress(const Type &Ty) {
  return !Ty.isFloatingPointTy() &&
         !(Ty.isIntegerTy() && Ty.getIntegerBitWidth() < 64);
}

static Value *objectOf(Value *Pointer) {
  return getUnderlyingObject(Pointer, /*MaxLookup=*/64);
}

void Regions::summarise(Instruction &I, Region &R) {
  R.MayExit |= mayExit(I);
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
