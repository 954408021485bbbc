//===- Outline.cpp - Makes a function of a kernel's checked body ----------===//
//
// Once any part of a function is short of registers, ptxas schedules all of it
// to save them. So in a kernel that has none to spare, the checked body moves
// out. It takes few arguments, and works out again all that it can:
//
//   %v = load float, ptr %in
//   br i1 %fails, label %checked, label %fast
// checked:
//   call void @kernel.smemguard.checked(ptr %out, float %v)
//   call void @llvm.nvvm.exit()
//
//===----------------------------------------------------------------------===//

#include "Outline.h"
#include "smemguard/Analysis/Memory/Reachability.h"
#include "smemguard/IR/Names.h"
#include "smemguard/IR/Unit.h"
#include "smemguard/Instrumentation/Registers.h"
#include "smemguard/ShadowABI.h"
#include "smemguard/Support/Target.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"

using namespace llvm;
using namespace smemguard;

using Region = SetVector<BasicBlock *>;

bool smemguard::mayOutline(Module &M) {
  // A linked function has a limit on registers of its own, a recursion has no
  // stack to spare, and the shadow checks have several bodies in each kernel.
  return isWholeProgram(M) && recursiveFunctions(M).empty() &&
         !M.getNamedGlobal(SMEMGUARD_SETUP_SYMBOL);
}

/// ptxas would lay such a variable out elsewhere if a second function named it.
static bool namesOwnVariable(const Value *V) {
  if (const auto *Var = dyn_cast<GlobalVariable>(V))
    return Var->hasLocalLinkage() &&
           Var->getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED;
  return isa<ConstantExpr, ConstantAggregate>(V) &&
         any_of(cast<User>(V)->operand_values(), namesOwnVariable);
}

/// The backend copies such a parameter to the stack once a call is given it.
static bool isKeptInPlace(const Argument &A) {
  return !A.hasByValAttr() || A.hasAttribute("nvvm.grid_constant") ||
         (A.onlyReadsMemory() && A.hasNoCaptureAttr());
}

static bool canMove(const Region &Body) {
  for (BasicBlock *Block : Body) {
    for (BasicBlock *Next : successors(Block))
      if (!Body.contains(Next) && !isa<ReturnInst>(Next->front()))
        return false;
    for (Instruction &I : *Block)
      if (any_of(I.operand_values(), namesOwnVariable))
        return false;
  }
  return all_of(Body.front()->getParent()->args(), isKeptInPlace);
}

static void exitAtEnds(Region &Body) {
  Function &F = *Body.front()->getParent();
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "smemguard.exit", &F));
  for (BasicBlock *Block : Body) {
    if (isa<ReturnInst>(Block->getTerminator())) {
      Block->getTerminator()->eraseFromParent();
      BranchInst::Create(B.GetInsertBlock(), Block);
    }
    for (BasicBlock *Next : successors(Block))
      if (!Body.contains(Next))
        Block->getTerminator()->replaceSuccessorWith(Next, B.GetInsertBlock());
  }
  B.CreateIntrinsic(Intrinsic::nvvm_exit, {});
  B.CreateUnreachable();
  if (pred_empty(B.GetInsertBlock()))
    B.GetInsertBlock()->eraseFromParent();
  else
    Body.insert(B.GetInsertBlock());
}

static bool canRepeat(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallBase>(&I);
      Call && (!isa<IntrinsicInst>(Call) || Call->isConvergent()))
    return false;
  return !isa<PHINode, AllocaInst, FreezeInst>(I) &&
         !I.mayReadOrWriteMemory() &&
         none_of(I.operand_values(), namesOwnVariable);
}

/// The instructions ahead of \p Body that it needs, each before its operands.
static SmallSetVector<Instruction *, 16> inputsOf(const Region &Body) {
  SmallSetVector<Instruction *, 16> Inputs;
  auto Needs = [&](User *U) {
    auto *I = cast<Instruction>(U);
    return Body.contains(I->getParent()) ||
           (Inputs.contains(I) && canRepeat(*I));
  };
  for (BasicBlock *Block : post_order(Body.front()->getParent()))
    if (!Body.contains(Block))
      for (Instruction &I : reverse(*Block))
        if (any_of(I.users(), Needs))
          Inputs.insert(&I);
  return Inputs;
}

/// Only a loop repays the call, whose arguments may be spilt in either body.
static bool isWorthMoving(const Region &Body, ArrayRef<Instruction *> Inputs) {
  constexpr unsigned MaxPassed = 4;
  BasicBlock *Addresses = Body.front()->getSinglePredecessor();
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(*Addresses->getParent(), BackEdges);
  return any_of(make_first_range(BackEdges),
                [&](const BasicBlock *From) { return Body.contains(From); }) &&
         count_if(Inputs, [&](Instruction *I) {
           return I->getParent() != Addresses && !canRepeat(*I);
         }) <= MaxPassed;
}

static void repeatIn(const Region &Body, Instruction &I) {
  Instruction *Copy = I.clone();
  Copy->insertBefore(Body.front()->begin());
  I.replaceUsesWithIf(Copy, [&](Use &U) {
    return Body.contains(cast<Instruction>(U.getUser())->getParent());
  });
}

void smemguard::outlineBody(ArrayRef<BasicBlock *> Blocks) {
  Function &Kernel = *Blocks.front()->getParent();
  Region Body(from_range, Blocks);
  // ptxas serialises the wgmma of a kernel that has a call.
  if (!isKernel(Kernel) || !fillsItsStep(Kernel) || usesWarpgroups(Kernel) ||
      !canMove(Body))
    return;
  SmallSetVector<Instruction *, 16> Inputs = inputsOf(Body);
  if (!isWorthMoving(Body, Inputs.getArrayRef()))
    return;
  for (Instruction *I : Inputs)
    if (canRepeat(*I))
      repeatIn(Body, *I);
  exitAtEnds(Body);
  Function *Checked =
      CodeExtractor(Body.getArrayRef())
          .extractCodeRegion(CodeExtractorAnalysisCache(Kernel));
  if (!Checked)
    return;
  Checked->setName(Kernel.getName() + names::CopySuffix + ".checked");
  Checked->removeFnAttr(Attribute::AlwaysInline);
  Checked->addFnAttr(Attribute::NoInline);
  Checked->setConvergent();
  // As for the report, ptxas heeds an exit and not `noreturn`.
  Checked->removeFnAttr(Attribute::NoReturn);
  auto *Call = cast<CallInst>(Checked->user_back());
  IRBuilder<>(Call->getNextNode()).CreateIntrinsic(Intrinsic::nvvm_exit, {});
}
