//===- Expose.cpp - Bring addresses into the open -------------------------===//

#include "Expose.h"
#include "Instrumentation/Parts/PartMarker.h"
#include "Lines.h"
#include "smemguard/Analysis/Analyses.h"
#include "smemguard/Analysis/Memory/Origins.h"
#include "smemguard/Analysis/Memory/Reachability.h"
#include "smemguard/IR/Unit.h"
#include "smemguard/Passes/Steps.h"
#include "smemguard/Support/Target.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace smemguard;

/// Past these, a report may end in a library's header.
static constexpr unsigned MaxInlinedInstructions = 100000,
                          MaxInliningDepth = 16;

/// Whether a fault in \p Callee would be reported in a library's header, with
/// no inlining chain to lead back to the user's line.
static bool hidesLine(const Function &Callee) {
  return Callee.hasOptNone() &&
         any_of(Callee.args(),
                [](auto &Arg) { return Arg.getType()->isPointerTy(); }) &&
         !isUserFile(*Callee.getParent(), locate(Callee).File);
}

/// Parts and matrix descriptors are followed only within a function.
static bool needsOneBody(Function &F) {
  return PartMarker::isIn(F) || any_of(instructions(F), [](Instruction &I) {
           return isa<CallBase>(I) &&
                  any_of(accessesOf(I), [](Access &A) { return A.Shape; });
         });
}

/// Whether \p Call may keep a part or a descriptor from being followed.
static bool hidesParts(const CallBase &Call, bool AllUnoptimised) {
  constexpr unsigned MaxCalleeInstructions = 2000;
  const Function &Callee = *Call.getCalledFunction();
  if (Callee.hasFnAttribute(Attribute::DisableSanitizerInstrumentation))
    return false;
  auto IsPart = [](Value *Arg) {
    return Arg->getType()->isPointerTy() &&
           PartMarker::match(*getUnderlyingObject(Arg));
  };
  return (AllUnoptimised && Callee.hasOptNone()) ||
         (any_of(Call.args(), IsPart) &&
          Callee.getInstructionCount() < MaxCalleeInstructions);
}

static void promoteSlots(Function &F, FunctionAnalysisManager &FAM) {
  FAM.invalidate(F, PreservedAnalyses::none());
  if (none_of(F.getEntryBlock(), IsaPred<AllocaInst>))
    return;
  if (F.hasOptNone())
    for_each(instructions(F), noteSourceBytes);
  FAM.invalidate(F, SROAPass(SROAOptions::PreserveCFG).run(F, FAM));
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (isa<ExtractValueInst>(I))
      if (Value *Part = simplifyInstruction(&I, {F.getDataLayout()})) {
        I.replaceAllUsesWith(Part);
        RecursivelyDeleteTriviallyDeadInstructions(&I);
      }
}

static void inlineLibraries(Function &F, bool AllUnoptimised,
                            const DenseSet<const Function *> &Recursive,
                            FunctionAnalysisManager &FAM) {
  unsigned Size = F.getInstructionCount();
  for (unsigned Depth = 0; Depth != MaxInliningDepth; ++Depth) {
    SmallVector<CallBase *> Calls;
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        if (Function *Callee = Origins::followedCallee(*Call);
            Callee && !Recursive.contains(Callee) &&
            (hidesLine(*Callee) || hidesParts(*Call, AllUnoptimised)) &&

            Size < MaxInlinedInstructions && canDuplicateBody(*Callee)) {
          Size += Callee->getInstructionCount();
          Calls.push_back(Call);
        }
    if (Calls.empty())
      return;
    for (CallBase *Call : Calls) {
      // Inlining simplifies, yet unoptimised code lets signed integers wrap.
      for (Instruction &I : instructions(Call->getCalledFunction()))
        if (isa<BinaryOperator>(I) && I.getType()->isIntegerTy())
          I.dropPoisonGeneratingFlags();
      InlineFunctionInfo Info;
      InlineFunction(*Call, Info, /*MergeAttributes=*/false,
                     /*CalleeAAR=*/nullptr, /*InsertLifetime=*/false);
    }
    promoteSlots(F, FAM);
  }
}

/// Makes the direct calls in \p Work, and those under them, go to functions
/// that nobody else can call. What an unseen caller may pass then stays apart.
static void privatiseCallees(FunctionSet Work) {
  DenseMap<Function *, Function *> Copies;
  for (unsigned N = 0; N != Work.size(); ++N)
    for (Instruction &I : instructions(Work[N])) {
      auto *Call = dyn_cast<CallBase>(&I);
      Function *Callee = Call ? Origins::followedCallee(*Call) : nullptr;
      if (!Callee || isOurs(*Callee))
        continue;
      Function *&Private = Copies[Callee];
      if (!Private && Origins::hasUnseenCallers(*Callee) &&
          (!Callee->isDiscardableIfUnused() || Callee->hasAddressTaken())) {
        Private = &privateCopy(*Callee);
      } else if (!Private) {
        Private = Callee;
        Private->setLinkage(GlobalValue::InternalLinkage);
        Private->setComdat(nullptr);
      }
      Call->setCalledFunction(Private);
      Work.insert(Private);
    }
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

/// Arithmetic on an address, and an aggregate that holds one, have provenance
/// that is no constant. So they must be instructions that it can stand beside.
static void expandConstants(const SharedVariables &Vars) {
  auto IsArithmetic = [](Value *Operand) {
    return isa<ConstantExpr>(Operand) && Operand->getType()->isIntegerTy();
  };
  SmallSetVector<Constant *, 16> Derived;
  SmallVector<Constant *> Chosen;
  for (const SharedVariable &Var : Vars)
    Derived.insert(Var.Global);
  for (unsigned I = 0; I != Derived.size(); ++I)
    for (User *U : Derived[I]->users())
      if (isa<ConstantExpr, ConstantStruct, ConstantArray>(U) &&
          Derived.insert(cast<Constant>(U)) &&
          (!isa<ConstantExpr>(U) || any_of(U->operand_values(), IsArithmetic)))
        Chosen.push_back(cast<Constant>(U));
  convertUsersOfConstantsToInstructions(Chosen, /*RestrictToFunc=*/nullptr,
                                        /*RemoveDeadConstants=*/true,
                                        /*IncludeSelf=*/true);
}

FunctionSet smemguard::exposeAddresses(Module &M, ModuleAnalysisManager &AM) {
  // Another unit may hand a shared address to any function that it can call.
  if (!isWholeProgram(M)) {
    FunctionSet Kernels = AM.getResult<UnaffectedAnalysis>(M);
    Kernels.remove_if([](Function *F) { return !isKernel(*F); });
    privatiseCallees(std::move(Kernels));
    forgetAnalyses(M, AM);
  }
  if (separateKernels(M, AM))
    forgetAnalyses(M, AM);
  FunctionAnalysisManager &FAM = functionAnalyses(M, AM);
  const SharedVariables &Vars = AM.getResult<SharedVariablesAnalysis>(M);
  FunctionSet Unaffected = AM.getResult<UnaffectedAnalysis>(M);
  for (Function &F : M)
    if (!Unaffected.contains(&F)) {
      hoistInlineSums(F);
      boundBitFields(F);
    }

  // Only what can meet a shared address is touched.
  FunctionSet Involved, Naming, Sources, Whole;
  const Reachability &Graph = AM.getResult<ReachabilityAnalysis>(M);
  for (Function &F : M) {
    if (F.isDeclaration() || isOurs(F) || Unaffected.contains(&F) ||
        !(isKernel(F) || Origins::hasUnseenCallers(F)))
      continue;
    Reach R = Graph.from(F);
    if (!R.Variables.empty() || !(isKernel(F) || F.isDiscardableIfUnused()))
      Involved.insert_range(R.Functions);
    if (R.Variables.empty())
      continue;
    Naming.insert_range(R.Functions);
    if (F.hasOptNone() &&
        any_of(R.Functions, [](Function *G) { return needsOneBody(*G); }))
      Whole.insert(&F);
    if (isKernel(F) || F.hasAddressTaken() ||
        (!F.isDiscardableIfUnused() &&
         (!isWholeProgram(M) || Graph.kernels().empty())))
      Sources.insert(&F);
  }
  Involved.set_subtract(Unaffected);
  Naming.set_subtract(Unaffected);
  for (Function *F : Involved)
    promoteSlots(*F, FAM);
  // Callers come first, so most callees are gone before their turn.
  DenseSet<const Function *> Recursive = recursiveFunctions(M);
  for (Function *F : Naming)
    if (!F->use_empty() || !F->isDiscardableIfUnused() || isKernel(*F))
      inlineLibraries(*F, Whole.contains(F), Recursive, FAM);
  eraseUnused(Involved, FAM);
  expandConstants(Vars);
  for (Function &F : M)
    if (!F.isDeclaration() && !Unaffected.contains(&F))
      EliminateUnreachableBlocks(F);
  Sources.set_subtract(Unaffected);
  privatiseCallees(std::move(Sources));
  forgetAnalyses(M, AM);
  specialiseRecursion(M, AM);
  forgetAnalyses(M, AM);
  return Unaffected;
}
