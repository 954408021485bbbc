//===- Expose.cpp - Bring addresses into the open -------------------------===//

#include "Expose.h"
#include "SecondBody.h"
#include "smemguard/Analysis/Origins.h"
#include "smemguard/Analysis/Reachability.h"
#include "smemguard/Support/Target.h"
#include "smemguard/Support/Unit.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace smemguard;

/// Past these, addresses inside objects count as lost.
static constexpr unsigned MaxInlinedInstructions = 100000,
                          MaxInliningDepth = 16;

static bool holdsPointer(Type *Ty) {
  return Ty->isPointerTy() || any_of(Ty->subtypes(), holdsPointer);
}

/// Whether a pointer may cross \p Call inside an object.
static bool hidesPointer(CallBase &Call) {
  auto IsHolder = [](Type *Ty) {
    return Ty->isAggregateType() && holdsPointer(Ty);
  };
  return IsHolder(Call.getType()) || any_of(Call.args(), [&](Value *Arg) {
           auto *Slot = dyn_cast<AllocaInst>(getUnderlyingObject(Arg));
           return Slot ? holdsPointer(Slot->getAllocatedType())
                       : IsHolder(Arg->getType());
         });
}

/// Whether a fault in \p Callee would be reported in a library's header, with
/// no inlining chain to lead back to the user's line.
static bool hidesLine(const Function &Callee) {
  return Callee.hasOptNone() &&
         any_of(Callee.args(),
                [](auto &Arg) { return Arg.getType()->isPointerTy(); }) &&
         !isUserFile(*Callee.getParent(), locate(Callee).File);
}

static void promoteSlots(Function &F, FunctionAnalysisManager &FAM) {
  FAM.invalidate(F, PreservedAnalyses::none());
  if (none_of(F.getEntryBlock(), IsaPred<AllocaInst>))
    return;
  FAM.invalidate(F, SROAPass(SROAOptions::PreserveCFG).run(F, FAM));
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (isa<ExtractValueInst>(I))
      if (Value *Part = simplifyInstruction(&I, {F.getDataLayout()})) {
        I.replaceAllUsesWith(Part);
        RecursivelyDeleteTriviallyDeadInstructions(&I);
      }
}

static void inlineHiders(Function &F, FunctionAnalysisManager &FAM) {
  unsigned Size = F.getInstructionCount();
  for (unsigned Depth = 0; Depth != MaxInliningDepth; ++Depth) {
    SmallVector<CallBase *> Calls;
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        if (Function *Callee = Origins::followedCallee(*Call);
            Callee && Callee != &F &&
            (hidesPointer(*Call) || hidesLine(*Callee)) &&
            Size < MaxInlinedInstructions && canDuplicateBody(*Callee) &&
            none_of(
                Callee->users(),
                [&](User *U) {
                  auto *Inner = dyn_cast<CallBase>(U);
                  return Inner && Inner->getFunction() == Callee;
                })) {
          Size += Callee->getInstructionCount();
          Calls.push_back(Call);
        }
    if (Calls.empty())
      return;
    for (CallBase *Call : Calls) {
      // Inlining simplifies, yet unoptimised code lets signed integers wrap.
      if (Function *Callee = Call->getCalledFunction(); Callee->hasOptNone())
        for (Instruction &I : instructions(Callee))
          if (isa<BinaryOperator>(I) && I.getType()->isIntegerTy())
            I.dropPoisonGeneratingFlags();
      InlineFunctionInfo Info;
      InlineFunction(*Call, Info, /*MergeAttributes=*/false,
                     /*CalleeAAR=*/nullptr, /*InsertLifetime=*/false);
    }
    promoteSlots(F, FAM);
  }
}

/// Makes the direct calls of \p F go to a function that nobody else can call.
static void privatise(Function &F) {
  auto IsDirect = [](Use &U) {
    auto *Call = dyn_cast<CallBase>(U.getUser());
    return Call && Call->isCallee(&U) && Origins::followedCallee(*Call);
  };
  if (!Origins::hasUnseenCallers(F) || none_of(F.uses(), IsDirect))
    return;
  Function *Private = &F;
  if (!F.isDiscardableIfUnused() || !all_of(F.uses(), IsDirect)) {
    ValueToValueMapTy Map;
    Private = CloneFunction(&F, Map);
    Private->setName(F.getName() + ".smemguard");
    F.replaceUsesWithIf(Private, IsDirect);
  }
  Private->setLinkage(GlobalValue::InternalLinkage);
  Private->setComdat(nullptr);
}

static void eraseUnused(SetVector<Function *> &Functions,
                        FunctionAnalysisManager &FAM) {
  while (Functions.remove_if([&](Function *F) {
    if (isKernel(*F) || !F->isDiscardableIfUnused() || !F->use_empty())
      return false;
    FAM.clear(*F, F->getName());
    F->eraseFromParent();
    return true;
  }))
    ;
}

void smemguard::expandConstants(const SharedVariables &Vars,
                                function_ref<bool(ConstantExpr &)> IsChosen) {
  SmallSetVector<Constant *, 16> Derived;
  SmallVector<Constant *> Chosen;
  for (const SharedVariable &Var : Vars)
    Derived.insert(Var.Global);
  for (unsigned I = 0; I != Derived.size(); ++I)
    for (User *U : Derived[I]->users())
      if (auto *Expr = dyn_cast<ConstantExpr>(U);
          Expr && Derived.insert(Expr) && IsChosen(*Expr))
        Chosen.push_back(Expr);
  convertUsersOfConstantsToInstructions(Chosen, /*RestrictToFunc=*/nullptr,
                                        /*RemoveDeadConstants=*/true,
                                        /*IncludeSelf=*/true);
}

/// Integer arithmetic on an address has a shadow that is no constant, so it
/// must be instructions that the shadow can stand beside.
static bool isArithmetic(ConstantExpr &Expr) {
  return any_of(Expr.operand_values(), [](Value *Operand) {
    return isa<ConstantExpr>(Operand) && Operand->getType()->isIntegerTy();
  });
}

StringSet<> smemguard::exposeAddresses(Module &M,
                                       FunctionAnalysisManager &FAM) {
  hoistInlineSums(M);
  // Only what can meet a shared address is touched.
  SetVector<Function *> Involved;
  SmallVector<Function *> Naming;
  SharedVariables Vars(M);
  Reachability Graph(M, Vars);
  for (Function &F : M) {
    if (F.isDeclaration() || isOurs(F) ||
        !(isKernel(F) || Origins::hasUnseenCallers(F)))
      continue;
    Reach R = Graph.from(F);
    if (!R.Variables.empty() || !(isKernel(F) || F.isDiscardableIfUnused()))
      Involved.insert_range(R.Functions);
    if (!R.Variables.empty())
      append_range(Naming, R.Functions);
  }
  for (Function *F : Involved)
    promoteSlots(*F, FAM);
  // Callers come first, so most callees are gone before their turn.
  for (Function *F : SetVector<Function *>(from_range, Naming))
    if (!F->use_empty() || !F->isDiscardableIfUnused() || isKernel(*F))
      inlineHiders(*F, FAM);
  eraseUnused(Involved, FAM);
  expandConstants(Vars, isArithmetic);
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    EliminateUnreachableBlocks(F);
    if (Involved.contains(&F) || F.isDiscardableIfUnused())
      privatise(F);
  }
  StringSet<> Names;
  for (Function *F : Involved)
    Names.insert(F->getName());
  return Names;
}
