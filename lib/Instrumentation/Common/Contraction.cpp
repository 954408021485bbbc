//===- Contraction.cpp - Keeps multiplies and additions fused -------------===//
//
// The backend fuses `a * b + c` only within a basic block. A check that came
// between the two would add a rounding, and so change the program's result.
//
//===----------------------------------------------------------------------===//

#include "smemguard/IR/Names.h"
#include "smemguard/Passes/Steps.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

/// The operands of \p I that are products, if it is a sum that may be fused.
static SmallVector<Instruction *, 2> productsIn(Instruction &I) {
  SmallVector<Instruction *, 2> Products;
  if (is_contained({Instruction::FAdd, Instruction::FSub}, I.getOpcode()) &&
      I.hasAllowContract())
    for (Value *Operand : I.operands())
      if (auto *P = dyn_cast<Instruction>(Operand);
          P && P->getOpcode() == Instruction::FMul && P->hasAllowContract())
        Products.push_back(P);
  return Products;
}

void smemguard::noteContractions(Function &F) {
  if (F.hasOptNone())
    return;
  IRBuilder<> B(F.getContext());
  unsigned Number = 0;
  for (Instruction &Sum : instructions(F)) {
    // Of two, the backend takes the one with fewer uses, or else the first.
    Instruction *Taken = nullptr;
    for (Instruction *P : productsIn(Sum))
      if (P->getParent() == Sum.getParent() &&
          (!Taken || Taken->hasNUsesOrMore(P->getNumUses() + 1)))
        Taken = P;
    if (!Taken)
      continue;
    if (!Taken->hasMetadata(names::Contracts))
      Taken->setMetadata(
          names::Contracts,
          MDNode::get(F.getContext(),
                      ConstantAsMetadata::get(B.getInt32(Number++))));
    Sum.setMetadata(names::Contracts, Taken->getMetadata(names::Contracts));
  }
}

static void fuse(Instruction &Sum, Instruction &Product) {
  IRBuilder<> B(&Sum);
  B.setFastMathFlags(Sum.getFastMathFlags() & Product.getFastMathFlags());
  bool IsFirst = Sum.getOperand(0) == &Product;
  Value *Factor = Product.getOperand(0), *Rest = Sum.getOperand(IsFirst);
  if (Sum.getOpcode() == Instruction::FSub) {
    Value *&Subtracted = IsFirst ? Rest : Factor;
    Subtracted = B.CreateFNeg(Subtracted);
  }
  Sum.replaceAllUsesWith(B.CreateFMA(Factor, Product.getOperand(1), Rest));
  Sum.eraseFromParent();
}

static bool keepIn(Function &F, unsigned Kind) {
  SmallVector<std::pair<Instruction *, Instruction *>> Parted;
  SmallVector<Instruction *> Noted;
  for (Instruction &I : instructions(F))
    if (MDNode *Note = I.getMetadata(Kind)) {
      Noted.push_back(&I);
      auto Products = productsIn(I);
      auto *It = find_if(Products,
                         [&](auto *P) { return P->getMetadata(Kind) == Note; });
      if (It != Products.end() && (*It)->getParent() != I.getParent())
        Parted.push_back({&I, *It});
    }
  for (Instruction *I : Noted)
    I->setMetadata(Kind, nullptr);
  if (!Parted.empty()) {
    // A product that has left the sum's loop would have done so in any case.
    LoopInfo Loops{DominatorTree(F)};
    for (auto [Sum, Product] : Parted)
      if (Loops[Sum->getParent()] == Loops[Product->getParent()])
        fuse(*Sum, *Product);
  }
  return !Noted.empty();
}

bool smemguard::keepContractions(Module &M) {
  bool Changed = false;
  if (isChecked(M))
    for (Function &F : M)
      Changed |= keepIn(F, M.getMDKindID(names::Contracts));
  return Changed;
}
