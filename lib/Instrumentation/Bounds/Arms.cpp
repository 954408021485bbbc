//===- Arms.cpp - Short arms of an `if` -----------------------------------===//
//
// ptxas predicates a short arm, and overlaps its loads with those of the next,
// unless the arm has a branch in it. A test that needs a loaded value, or that
// should run while the load is under way, goes between two arms:
//
//   if (c) ++count[key[i]];    becomes    if (c) k = key[i];
//                                         if (c && k >= N) report();
//                                         if (c) ++count[k];
//
//===----------------------------------------------------------------------===//

#include "Arms.h"
#include "smemguard/IR/Names.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace smemguard;

/// The instructions in an arm that ptxas would predicate.
static constexpr unsigned MaxArm = 12;

static bool isProgram(const Instruction &I) {
  return !I.hasMetadata(LLVMContext::MD_nosanitize);
}

static BranchInst *branchIntoArm(BasicBlock &Arm, unsigned MaxLength) {
  BasicBlock *Fork = Arm.getSinglePredecessor();
  auto *Branch = Fork ? dyn_cast<BranchInst>(Fork->getTerminator()) : nullptr;
  return Branch && Branch->isConditional() && Arm.getSingleSuccessor() &&
                 hasNItemsOrLess(Arm.begin(), Arm.end(), MaxLength, isProgram)
             ? Branch
             : nullptr;
}

BranchInst *smemguard::branchInto(BasicBlock &Arm) {
  return branchIntoArm(Arm, MaxArm);
}

/// The last load before \p Access in its block, or what widens that load.
static Instruction *lastLoadBefore(Instruction &Access) {
  Instruction *Last = nullptr;
  for (Instruction &I :
       make_range(Access.getParent()->begin(), Access.getIterator()))
    if (isa<LoadInst>(I) ||
        (isa<CastInst>(I) && I.getOperand(0) == Last && isProgram(I)))
      Last = &I;
  return Last;
}

BranchInst *ArmSplitter::splitBefore(Instruction &Access) {
  BasicBlock *Arm = Access.getParent();
  BranchInst *Branch = branchIntoArm(*Arm, 2 * MaxArm);
  // The race checker works out a watched arm's addresses at its branch.
  if (!Branch || Branch->hasMetadata(names::Watched) || !Arm->phis().empty() ||
      !all_of(*Arm, canTestAcross))
    return nullptr;
  bool Is = Branch->getSuccessor(0) == Arm;
  BasicBlock *Fork = Branch->getParent(), *Join = Branch->getSuccessor(Is);
  Instruction *Load = lastLoadBefore(Access);
  if (Join != Arm->getSingleSuccessor() || !Load ||
      !hasNItemsOrLess(std::next(Load->getIterator()), Arm->end(), MaxArm,
                       isProgram))
    return nullptr;

  // A product that came through a phi would no longer be fused with its sum.
  if (any_of(make_range(Arm->begin(), Load->getIterator()),
             IsaPred<FPMathOperator>))
    return nullptr;

  BasicBlock *Rest = Arm->splitBasicBlock(Load->getNextNode());
  // What the loads do not need would be worked out even if nothing uses it.
  for (Instruction &I : make_early_inc_range(drop_begin(reverse(*Arm))))
    if (!I.mayReadOrWriteMemory() && !I.mayHaveSideEffects() &&
        (!isa<CastInst>(I) || !isProgram(I) ||
         !isa<LoadInst>(I.getOperand(0))) &&
        !I.isUsedInBasicBlock(Arm))
      I.moveBefore(Rest->begin());
  BasicBlock *Between =
      BasicBlock::Create(Arm->getContext(), "", Arm->getParent(), Rest);
  auto *Again = cast<BranchInst>(Branch->clone());
  Again->insertInto(Between, Between->end());
  Again->setSuccessor(!Is, Rest);
  Arm->getTerminator()->setSuccessor(0, Between);
  Branch->setSuccessor(Is, Between);
  Branch->setMetadata(LLVMContext::MD_loop, nullptr);
  Join->replacePhiUsesWith(Fork, Between);
  for (Instruction &I : *Arm) {
    if (I.getType()->isVoidTy())
      continue;
    PHINode *Phi = PHINode::Create(I.getType(), 2, "", Between->begin());
    I.replaceUsesOutsideBlock(Phi, Arm);
    Phi->addIncoming(&I, Arm);
    Phi->addIncoming(PoisonValue::get(I.getType()), Fork);
    Merged[&I] = Phi;
  }
  return Again;
}

void ArmSplitter::update(MutableArrayRef<Group> Groups) const {
  for (Group &G : Groups)
    for (BoundsSite &S : G)
      S.forEachValue([&](Value *&V) { V = Merged.lookup_or(V, V); });
}
