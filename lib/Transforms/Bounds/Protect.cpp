//===- Protect.cpp - Keep the optimiser from hiding faults ----------------===//
//
// The checks go in after the optimiser has simplified the code, and it must not
// get there first. Between protectAccesses and releaseAccesses:
//
//  - Static arrays are declarations. The optimiser would otherwise take every
//    index into a one-element array for zero, split arrays, and drop stores
//    that it can tell are out of range.
//  - Accesses in the arms of a branch are pinned by opaque calls, or the arms
//    would be merged into one access that belongs to no line.
//  - Accesses carry their line as the name of an otherwise unused alias scope.
//    Hoisting, merging and narrowing drop a debug location, but keep those.
//
//===----------------------------------------------------------------------===//

#include "Exemptions.h"
#include "Markers.h"
#include "Unread.h"
#include "smemguard/Analysis/Origins.h"
#include "smemguard/Support/Tuple.h"
#include "smemguard/Support/Unit.h"
#include "smemguard/Transforms/Steps.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Scalar/InferAlignment.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace smemguard;

static constexpr StringLiteral PinName = "smemguard.pin";
static constexpr StringLiteral LinkageKind = "smemguard.linkage";
static constexpr StringLiteral LineDomain = "smemguard.lines";

Function *smemguard::declareMarker(Module &M, StringRef Name,
                                   FunctionType *Ty) {
  auto *F = cast<Function>(M.getOrInsertFunction(Name, Ty).getCallee());
  F->setMemoryEffects(MemoryEffects::inaccessibleMemOnly());
  for (auto Kind :
       {Attribute::NoUnwind, Attribute::WillReturn, Attribute::NoSync,
        Attribute::NoFree, Attribute::NoCallback, Attribute::NoMerge})
    F->addFnAttr(Kind);
  return F;
}

static unsigned lineOf(const Value *V) {
  auto *I = dyn_cast<Instruction>(V);
  return I && !isa<PHINode>(I) && I->getDebugLoc() ? I->getDebugLoc().getLine()
                                                   : 0;
}

static void noteLine(Instruction &I) {
  SourceLoc Loc = locate(I);
  MDBuilder MD(I.getContext());
  MDNode *Scope = MD.createAliasScope(
      formatv("{0}:{1}:{2}", Loc.Line, Loc.Column, Loc.File).str(),
      MD.createAliasScopeDomain(LineDomain));
  I.setMetadata(LLVMContext::MD_alias_scope,
                MDNode::concatenate(I.getMetadata(LLVMContext::MD_alias_scope),
                                    MDNode::get(I.getContext(), Scope)));
}

/// The first of the lines that \p I stands for, unless its own is among them.
static SourceLoc notedLine(const Instruction &I) {
  SourceLoc First;
  const MDNode *Scopes = I.getMetadata(LLVMContext::MD_alias_scope);
  for (const MDOperand &Scope :
       Scopes ? Scopes->operands() : ArrayRef<MDOperand>()) {
    const MDNode &Node = *cast<MDNode>(Scope);
    if (TupleReader(*AliasScopeNode(&Node).getDomain()).text() != LineDomain)
      continue;
    std::string Name = TupleReader(Node).text();
    StringRef Rest = Name;
    SourceLoc Loc;
    for (unsigned *Field : {&Loc.Line, &Loc.Column}) {
      Rest.consumeInteger(10, *Field);
      Rest.consume_front(":");
    }
    Loc.File = Rest;
    if (Loc.Line == lineOf(&I))
      return {};
    if (!First || Loc.Line < First.Line)
      First = Loc;
  }
  return First;
}

/// The instruction that best stands for \p A, which has no line of its own.
static const Instruction &standIn(const Access &A, const Origins &Where) {
  // Loads that were merged into one, of a phi of their addresses.
  if (auto *Phi = dyn_cast_or_null<PHINode>(A.Address);
      Phi && A.I->getDebugLoc())
    for (Value *In : Phi->incoming_values())
      if (lineOf(In) && Where.namesVariable(In))
        return *cast<Instruction>(In);
  // A load that was promoted out of a loop is at home where it is first used.
  const Instruction *Near = A.I;
  for (unsigned Steps = 0; Steps != 4 && !Near->use_empty(); ++Steps) {
    Near = cast<Instruction>(*min_element(Near->users(), [](auto *L, auto *R) {
      return lineOf(L) - 1 < lineOf(R) - 1;
    }));
    if (lineOf(Near))
      return *Near;
  }
  return A.Address && lineOf(A.Address) ? *cast<Instruction>(A.Address) : *A.I;
}

SourceChain smemguard::originalPlace(const Access &A, const Origins &Where) {
  SourceChain Chain = inliningChain(lineOf(A.I) ? *A.I : standIn(A, Where));
  if (SourceLoc Noted = notedLine(*A.I))
    Chain.front().Loc = Noted;
  if (!Chain.front().Loc)
    Chain.front().Loc = locate(*A.I);
  return Chain;
}

static void pin(Instruction &I, bool Before) {
  IRBuilder<> B(&I);
  Function *Pin = declareMarker(*I.getModule(), PinName,
                                FunctionType::get(B.getVoidTy(), true));
  Pin->setMemoryEffects(Pin->getMemoryEffects() |
                        MemoryEffects::argMemOnly(ModRefInfo::Ref));
  if (Before)
    B.CreateCall(Pin);
  B.SetInsertPoint(std::next(I.getIterator()));
  B.SetCurrentDebugLocation(I.getDebugLoc());
  // A store must stay where the pin may read it, and a load where it is used.
  if (auto *Store = dyn_cast<StoreInst>(&I))
    B.CreateCall(Pin, Store->getPointerOperand());
  else if (isa<LoadInst>(I))
    B.CreateCall(Pin, &I);
  else
    B.CreateCall(Pin);
}

static void keepLines(Function &F, const Origins &Where,
                      FunctionAnalysisManager &FAM) {
  SmallVector<Instruction *> Shared;
  bool IsUsers =
      !F.isDeclaration() && isUserFile(*F.getParent(), locate(F).File);
  for (Instruction &I : instructions(F)) {
    if (!I.getDebugLoc() || I.isTerminator())
      continue;
    Origin From;
    for (const Access &A : accessesOf(I))
      if (A.Address)
        From.add(Where.of(A.Address));
    if (!From.Variables.empty())
      Shared.push_back(&I);
    // What a lambda has captured is known only once it is inlined.
    if (!From.Variables.empty() || (IsUsers && (From.Flags & Origin::Hidden)))
      noteLine(I);
  }

  MapVector<BasicBlock *, SmallVector<Instruction *>> Arms;
  for (Instruction *I : Shared) {

    BasicBlock *Block = I->getParent();
    DomTreeNode *Node = FAM.getResult<DominatorTreeAnalysis>(F).getNode(Block);
    if (!Node || !Node->getIDom())
      continue;
    BasicBlock *Fork = Node->getIDom()->getBlock();
    Loop *L = FAM.getResult<LoopAnalysis>(F).getLoopFor(Fork);
    if (!FAM.getResult<PostDominatorTreeAnalysis>(F).dominates(Block, Fork) &&
        !(L && L->isLoopExiting(Fork)))
      Arms[Fork].push_back(I);
  }
  for (auto &Entry : Arms) {
    BasicBlock *Fork = Entry.first;
    ArrayRef<Instruction *> Accesses = Entry.second;
    auto &Post = FAM.getResult<PostDominatorTreeAnalysis>(F);
    bool TwoArms = none_of(successors(Fork), [&](BasicBlock *Next) {
      return Post.dominates(Next, Fork);
    });
    bool OneLine =
        all_equal(map_range(Accesses, lineOf)) &&
        Accesses.front()->getParent() != Accesses.back()->getParent();
    // With one arm, a store may still be merged with one before the branch.
    for (Instruction *I : Accesses)
      if (TwoArms ? !OneLine : isa<StoreInst>(I))
        pin(*I, /*Before=*/TwoArms);
  }
}

bool smemguard::protectAccesses(Module &M, ModuleAnalysisManager &AM,
                                const Options &Opts) {
  if (isChecked(M))
    return false;
  Exemptions(M, Opts).remember();
  SharedVariables Vars(M);
  if (Vars.empty())
    return true;

  auto &FAM = AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  Origins Where(M, Vars);
  for (Function &F : M)
    if (!F.hasOptNone())
      keepLines(F, Where, FAM);

  for (const SharedVariable &Var : Vars) {
    GlobalVariable &GV = *Var.Global;
    if (Var.K != SharedVariable::Static)
      continue;
    // Its name and line may have to be read off IR that is about to change.
    setDeclaration(GV, Var.Decl);
    TupleWriter Saved(M.getContext());
    Saved << GV.getLinkage()
          << (GV.hasComdat() ? GV.getComdat()->getName() : "");
    GV.setMetadata(LinkageKind, Saved.node());
    GV.setAlignment(Var.Alignment);
    // Unused declarations are deleted, but another unit may use this one.
    if (!GV.isDiscardableIfUnused())
      appendToCompilerUsed(M, &GV);
    GV.setInitializer(nullptr);
    GV.setComdat(nullptr);
    GV.setLinkage(GlobalValue::ExternalLinkage);
  }
  return true;
}

bool smemguard::releaseAccesses(Module &M, ModuleAnalysisManager &AM) {
  bool Changed = false;
  if (Function *Pin = M.getFunction(PinName)) {
    for (User *U : make_early_inc_range(Pin->users())) {
      SmallVector<WeakTrackingVH, 1> Held(cast<CallInst>(U)->args());
      cast<CallInst>(U)->eraseFromParent();
      RecursivelyDeleteTriviallyDeadInstructionsPermissive(Held);
    }
    Pin->eraseFromParent();
    Changed = true;
  }
  for (GlobalVariable &GV : M.globals())
    if (const MDNode *Node = GV.getMetadata(LinkageKind)) {
      TupleReader Saved(*Node);
      GV.setInitializer(UndefValue::get(GV.getValueType()));
      GV.setLinkage(GlobalValue::LinkageTypes(Saved.number()));
      if (std::string Comdat = Saved.text(); !Comdat.empty())
        GV.setComdat(M.getOrInsertComdat(Comdat));
      GV.setMetadata(LinkageKind, nullptr);
      noteIfNeverRead(GV);
      Changed = true;
    }
  if (!Changed)
    return false;

  // The optimiser aligns a definition to suit its accesses, and some programs
  // work only because it does.
  AM.invalidate(M, PreservedAnalyses::none());
  auto &FAM = AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  for (Function &F : M)
    if (!F.isDeclaration() && !F.hasOptNone())
      InferAlignmentPass().run(F, FAM);
  return true;
}
