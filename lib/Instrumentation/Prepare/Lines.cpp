//===- Lines.cpp - Keep each access at its line ---------------------------===//
//
//  - Accesses in the arms of a branch, and runs of writes that could become one
//    memset, are pinned by opaque calls. They would otherwise be merged into an
//    access that belongs to no line, or to the wrong one.
//  - Accesses carry their line as the name of an otherwise unused alias scope.
//    Hoisting, merging and narrowing drop a debug location, but keep those.
//
//===----------------------------------------------------------------------===//

#include "Lines.h"
#include "Markers.h"
#include "smemguard/IR/Names.h"
#include "smemguard/IR/Tuple.h"
#include "smemguard/IR/Unit.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace smemguard;

static unsigned lineOf(const Value *V) {
  auto *I = dyn_cast<Instruction>(V);
  return I && !isa<PHINode>(I) && I->getDebugLoc() ? I->getDebugLoc().getLine()
                                                   : 0;
}

static void note(Instruction &I, StringRef Domain, StringRef Text) {
  MDBuilder MD(I.getContext());
  MDNode *Scope = MD.createAliasScope(Text, MD.createAliasScopeDomain(Domain));
  I.setMetadata(LLVMContext::MD_alias_scope,
                MDNode::concatenate(I.getMetadata(LLVMContext::MD_alias_scope),
                                    MDNode::get(I.getContext(), Scope)));
}

void smemguard::noteSourceBytes(Instruction &I) {
  constexpr uint64_t LargestSplit = 128;
  auto *Copy = dyn_cast<MemIntrinsic>(&I);
  if (auto *Bytes = Copy ? dyn_cast<ConstantInt>(Copy->getLength()) : nullptr;
      Bytes && Bytes->getValue().ule(LargestSplit) && !sourceBytes(I))
    note(I, names::SizeDomain, std::to_string(Bytes->getZExtValue()));
}

static void noteLine(Instruction &I) {
  SourceLoc Loc = locate(I);
  note(I, names::LineDomain,
       formatv("{0}:{1}:{2}", Loc.Line, Loc.Column, Loc.File).str());
  noteSourceBytes(I);
}

/// The names of the alias scopes of \p I that are in \p Domain.
static SmallVector<std::string, 1> notes(const Instruction &I,
                                         StringRef Domain) {
  SmallVector<std::string, 1> Found;
  if (const MDNode *Scopes = I.getMetadata(LLVMContext::MD_alias_scope))
    for (const MDOperand &Scope : Scopes->operands())
      if (const MDNode &Node = *cast<MDNode>(Scope);
          TupleReader(*AliasScopeNode(&Node).getDomain()).text() == Domain)
        Found.push_back(TupleReader(Node).text());
  return Found;
}

uint64_t smemguard::sourceBytes(const Instruction &I) {
  uint64_t Bytes = 0;
  for (StringRef Note : notes(I, names::SizeDomain))
    Note.getAsInteger(10, Bytes);
  return Bytes;
}

/// The first of the lines that \p I stands for, unless its own is among them.
static SourceLoc notedLine(const Instruction &I) {
  SourceLoc First;
  for (StringRef Rest : notes(I, names::LineDomain)) {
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

/// Accesses that end two paths may become one, whose \p Address is made of
/// phis. Finds a part of that address on the path where it is shared.
static const Instruction *beforeMerging(Value &Address, const Origins &Where) {
  constexpr unsigned MaxParts = 16;
  Value *Base = &Address;
  while (isa<GetElementPtrInst>(Base))
    Base = cast<User>(Base)->getOperand(0);
  SmallVector<Value *> Parts{&Address};
  for (unsigned N = 0; N != Parts.size() && N != MaxParts; ++N) {
    if (isa<GetElementPtrInst, CastInst, BinaryOperator>(Parts[N]) &&
        !lineOf(Parts[N]))
      append_range(Parts, cast<User>(Parts[N])->operand_values());
    auto *Phi = dyn_cast<PHINode>(Parts[N]);
    if (!Phi)
      continue;
    for (auto [In, From] : zip(Phi->incoming_values(), Phi->blocks()))
      if (lineOf(In) &&
          Where.namesVariable(Base->DoPHITranslation(Phi->getParent(), From)))
        return cast<Instruction>(In);
  }
  return nullptr;
}

/// The instruction that best stands for \p A, which has no line of its own.
static const Instruction &standIn(const Access &A, const Origins &Where) {
  if (const Instruction *Before = A.Address && A.I->getDebugLoc()
                                      ? beforeMerging(*A.Address, Where)
                                      : nullptr)
    return *Before;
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

namespace {
struct Candidate {
  Instruction *I;
  /// Otherwise its address is hidden, as what a lambda has captured is until
  /// the lambda is inlined.
  bool IsShared;
};
} // namespace

static void pin(const Candidate &S, bool Before) {
  Instruction &I = *S.I;
  IRBuilder<> B(&I);
  Function *Pin = declareMarker(*I.getModule(), names::Pin,
                                FunctionType::get(B.getVoidTy(), true));
  Pin->setMemoryEffects(Pin->getMemoryEffects() |
                        MemoryEffects::argMemOnly(ModRefInfo::Ref));
  if (Before)
    B.CreateCall(Pin);
  B.SetInsertPoint(std::next(I.getIterator()));
  B.SetCurrentDebugLocation(I.getDebugLoc());
  // A write must stay where the pin may read it, and a load where it is used.
  // But a hidden pointer may be to the stack, and would keep a variable there.
  Value *Held = isa<LoadInst>(I)     ? &I
                : isa<MemSetInst>(I) ? I.getOperand(0)
                                     : getLoadStorePointerOperand(&I);
  if (Held && (S.IsShared || !Held->getType()->isPointerTy()))
    B.CreateCall(Pin, Held);
  else
    B.CreateCall(Pin);
}

/// The block whose branch decides whether \p Block runs, unless that only ends
/// a loop.
static BasicBlock *forkOf(BasicBlock &Block, FunctionAnalysisManager &FAM) {
  Function &F = *Block.getParent();
  auto &Post = FAM.getResult<PostDominatorTreeAnalysis>(F);
  DomTreeNode *Node = FAM.getResult<DominatorTreeAnalysis>(F).getNode(&Block);
  // Each `do { } while (0)` of a macro, and each `?:`, lies on the way.
  constexpr unsigned MaxSteps = 32;
  for (unsigned Steps = 0; Node && Steps != MaxSteps; ++Steps) {
    if (!(Node = Node->getIDom()))
      break;
    BasicBlock *Fork = Node->getBlock();
    if (Post.dominates(&Block, Fork))
      continue;
    Loop *L = FAM.getResult<LoopAnalysis>(F).getLoopFor(Fork);
    return L && L->isLoopExiting(Fork) ? nullptr : Fork;
  }
  return nullptr;
}

static void pinArms(ArrayRef<Candidate> Candidates,
                    FunctionAnalysisManager &FAM) {
  MapVector<BasicBlock *, SmallVector<Candidate>> Arms;
  for (const Candidate &S : Candidates)
    if (BasicBlock *Fork = forkOf(*S.I->getParent(), FAM))
      Arms[Fork].push_back(S);
  for (auto &Entry : Arms) {
    BasicBlock *Fork = Entry.first;
    ArrayRef<Candidate> InArms = Entry.second;
    auto &Post = FAM.getResult<PostDominatorTreeAnalysis>(*Fork->getParent());
    bool TwoArms = none_of(successors(Fork), [&](BasicBlock *Next) {
      return Post.dominates(Next, Fork);
    });
    bool OneLine =
        all_equal(map_range(InArms, [](auto &S) { return lineOf(S.I); })) &&
        InArms.front().I->getParent() != InArms.back().I->getParent();
    // With one arm, a store may still be merged with one before the branch.
    for (const Candidate &S : InArms)
      if (TwoArms ? !OneLine : isa<StoreInst>(S.I))
        pin(S, /*Before=*/TwoArms);
  }
}

/// Whether \p I writes one byte over and over.
static bool fills(Instruction &I) {
  auto *Store = dyn_cast<StoreInst>(&I);
  return Store ? isBytewiseValue(Store->getValueOperand(), I.getDataLayout()) !=
                     nullptr
               : isa<MemSetInst>(I);
}

static void pinFills(ArrayRef<Candidate> Candidates) {
  for (const Candidate &S : Candidates) {
    const Candidate *Next = &S + 1;
    // Inlining may set any memset beside another.
    if (isa<MemSetInst>(S.I) ||
        (fills(*S.I) && Next != Candidates.end() && fills(*Next->I) &&
         lineOf(Next->I) != lineOf(S.I)))
      pin(S, /*Before=*/false);
  }
}

void smemguard::keepLines(Function &F, const Origins &Where,
                          FunctionAnalysisManager &FAM) {
  SmallVector<Candidate> Candidates;
  bool IsUsers =
      !F.isDeclaration() && isUserFile(*F.getParent(), locate(F).File);
  for (Instruction &I : instructions(F)) {
    if (!I.getDebugLoc() || I.isTerminator())
      continue;
    Origin From;
    for (const Access &A : accessesOf(I))
      if (A.Address)
        From.add(Where.of(A.Address));
    if (!From.Variables.empty() || (IsUsers && (From.Flags & Origin::Hidden))) {
      Candidates.push_back({&I, !From.Variables.empty()});
      noteLine(I);
    }
  }
  pinArms(Candidates, FAM);
  pinFills(Candidates);
}

bool smemguard::dropPins(Module &M) {
  Function *Pin = M.getFunction(names::Pin);
  if (!Pin)
    return false;
  for (User *U : make_early_inc_range(Pin->users())) {
    SmallVector<WeakTrackingVH, 1> Held(cast<CallInst>(U)->args());
    cast<CallInst>(U)->eraseFromParent();
    RecursivelyDeleteTriviallyDeadInstructionsPermissive(Held);
  }
  Pin->eraseFromParent();
  return true;
}
