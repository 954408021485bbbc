//===- PlaceTests.cpp - Put the tests into the control flow ---------------===//
//
// It is the branch that costs, not the comparison: it ends the stretch of code
// within which ptxas can overlap loads with arithmetic, or predicate a short
// `if`. So tests move out of short arms, and those of tensor-core and
// asynchronous instructions move up as far as they can, to share one branch:
//
//   %any = or (fails %i), (and %c, (fails %j))
//   br i1 %any, label %find.out.which, label %rest
//
// With -smemguard-recover each access has its own test and way round instead.
//
//===----------------------------------------------------------------------===//

#include "Arms.h"
#include "GroupTest.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace smemguard;

/// What moves up stays in registers for longer.
static constexpr unsigned MaxBatch = 20, MaxMoved = 32;

static MDNode *unlikely(const Value &V) {
  return MDBuilder(V.getContext()).createUnlikelyBranchWeights();
}

Instruction *smemguard::skipIf(Value *Fails, Instruction &I) {
  Instruction *Instead, *Run;
  SplitBlockAndInsertIfThenElse(Fails, I.getIterator(), &Instead, &Run,
                                unlikely(I));
  BasicBlock *Join = I.getParent();
  I.moveBefore(Run->getIterator());
  if (!I.use_empty()) {
    PHINode *Result = PHINode::Create(I.getType(), 2, "", Join->begin());
    I.replaceAllUsesWith(Result);
    Result->addIncoming(&I, Run->getParent());
    Result->addIncoming(Constant::getNullValue(I.getType()),
                        Instead->getParent());
  }
  return Instead;
}

static void emitRecovering(const Group &G, const SharedVariables &Vars,
                           FaultReporter &Reporter) {
  const BoundsSite &S = G.front();
  Instruction &I = *S.A.I;
  IRBuilder<> B(&I);
  GroupTest Test(G, Vars, B);
  Value *Fails = Test.fails();
  Instruction *Cold;
  if (S.IsSubscript || S.A.Synchronising) {
    // The way round a subscript's access was laid when it was marked.
    if (S.IsSubscript)
      I.replaceAllUsesWith(B.CreateNot(Fails));
    Cold = SplitBlockAndInsertIfThen(Fails, I.getIterator(), S.A.Synchronising,
                                     unlikely(I));
  } else if (S.A.Collective) {
    // The warp runs the instruction together or not at all.
    Value *Any = B.CreateIntrinsic(Intrinsic::nvvm_vote_any_sync,
                                   {B.getInt32(~0U), Fails});
    Cold = SplitBlockAndInsertIfThen(Fails, skipIf(Any, I)->getIterator(),
                                     /*Unreachable=*/false);
  } else {
    Cold = skipIf(Fails, I);
    if (auto *Copy = dyn_cast<MemTransferInst>(&I);
        Copy && S.A.Kind == AccessKind::Read)
      IRBuilder<>(Cold).CreateMemSet(Copy->getRawDest(), B.getInt8(0),
                                     Copy->getLength(), Copy->getDestAlign());
  }
  B.SetInsertPoint(Cold->getParent(), Cold->getIterator());
  Test.report(Reporter, /*Recover=*/!S.A.Synchronising);
}

namespace {

struct Member {
  const Group *G;
  /// For a group in an arm, the branch's condition and what it must be.
  Value *When = nullptr;
  bool Is = true;
};

/// Groups that share a branch.
struct Batch {
  Instruction *Before;
  SmallVector<Member, 2> Members;
  Instruction *Cold = nullptr;
};

class Batcher {
public:
  Batcher(Function &F, const SharedVariables &Vars) : Vars(Vars) {
    for (Instruction &I : instructions(F))
      Positions.try_emplace(&I, Positions.size() + 1);
  }
  void add(const Group &G);
  std::vector<Batch> Batches;

private:
  bool moveInputs(const Member &M, Instruction &Before, bool OnlyFree = false);
  bool gather(Value *V, Instruction &Before, const BasicBlock *Arm,
              SmallSetVector<Instruction *, 8> &Moving, unsigned Depth = 0);
  void addAt(const Member &M, Instruction &Latest);

  const SharedVariables &Vars;
  /// Instruction::comesBefore would count the block anew after every move.
  DenseMap<const Instruction *, unsigned> Positions;
  /// How far the last batch is known to speak for the code after it.
  Instruction *Reach = nullptr;
};

} // namespace

bool Batcher::gather(Value *V, Instruction &Before, const BasicBlock *Arm,
                     SmallSetVector<Instruction *, 8> &Moving, unsigned Depth) {
  auto *I = dyn_cast_or_null<Instruction>(V);
  if (!I || Moving.contains(I) ||
      (I->getParent() == Before.getParent() ? Positions[I] < Positions[&Before]
                                            : I->getParent() != Arm))
    return true;
  // A division is a subroutine, too dear to run where the program does not.
  if (I->getParent() != Before.getParent() &&
      is_contained({Instruction::FDiv, Instruction::FRem}, I->getOpcode()))
    return false;
  return Moving.size() + Depth < MaxMoved && !isa<PHINode>(I) &&
         !I->mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(I) &&
         all_of(
             I->operand_values(),
             [&](Value *Operand) {
               return gather(Operand, Before, Arm, Moving, Depth + 1);
             }) &&
         Moving.insert(I);
}

/// Whether \p I takes no further register by coming earlier: it is for the test
/// alone, or it only widens or displaces a value that is alive already.
static bool isFreeToMove(const Instruction *I) {
  return I->hasMetadata(LLVMContext::MD_nosanitize) ||
         isa<SExtInst, ZExtInst>(I) ||
         (I->getOpcode() == Instruction::Add &&
          isa<Constant>(I->getOperand(1)));
}

/// Makes all that the test of \p M needs available at \p Before, if it can.
bool Batcher::moveInputs(const Member &M, Instruction &Before, bool OnlyFree) {
  IRBuilder<> Unused(Before.getContext());
  SmallVector<Value *, 8> Inputs = GroupTest(*M.G, Vars, Unused).inputs();
  Inputs.push_back(M.When);
  SmallSetVector<Instruction *, 8> Moving;
  if (!all_of(Inputs,
              [&](Value *V) {
                return gather(V, Before, M.G->front().A.I->getParent(), Moving);
              }) ||
      (OnlyFree && !all_of(Moving, isFreeToMove)))
    return false;
  for (Instruction *I : Moving) {
    I->moveBefore(Before.getIterator());
    I->dropUBImplyingAttrsAndMetadata(LLVMContext::MD_nosanitize);
    Positions[I] = Positions.lookup(&Before) - 1;
  }
  return true;
}

/// Adds \p M, whose inputs are available at \p Latest.
void Batcher::addAt(const Member &M, Instruction &Latest) {
  // Plain accesses come in long runs, whose indices would all be alive at once.
  bool WorthMoving = Reach == &Latest || (isa<CallBase>(M.G->front().A.I) &&
                                          !isa<MemIntrinsic>(M.G->front().A.I));
  if (Reach && Reach->getParent() == Latest.getParent() &&
      Positions[Reach] <= Positions[&Latest] &&
      Batches.back().Members.size() < MaxBatch &&
      all_of(make_range(Reach->getIterator(), Latest.getIterator()),
             canTestAcross) &&
      moveInputs(M, *Batches.back().Before, /*OnlyFree=*/!WorthMoving))
    Batches.back().Members.push_back(M);
  else
    Batches.push_back({&Latest, {M}});
  Reach = &Latest;
}

void Batcher::add(const Group &G) {
  Instruction &First = *G.front().A.I;
  BasicBlock *Arm = First.getParent();
  // A test that stays in the arm must not be overtaken by a later one.
  if (BranchInst *Branch = branchInto(*Arm);
      Branch && !(Reach && Reach->getParent() == Arm) &&
      all_of(make_range(Arm->begin(), First.getIterator()), canTestAcross)) {
    Member M{&G, Branch->getCondition(), Branch->getSuccessor(0) == Arm};
    if (moveInputs(M, *Branch))
      return addAt(M, *Branch);
  }
  addAt({&G}, First);
}

static Value *ifReached(IRBuilderBase &B, const Member &M, Value *Fails) {
  return M.When ? B.CreateLogicalAnd(M.Is ? M.When : B.CreateNot(M.When), Fails)
                : Fails;
}

void smemguard::emitChecks(MutableArrayRef<Group> Groups,
                           const SharedVariables &Vars, FaultReporter &Reporter,
                           bool Recover) {
  // Last first: a skipped load is then replaced only after every test that uses
  // it, and the test of a copy's write encloses that of its read, whose failure
  // writes zeros.
  if (Recover || Groups.empty()) {
    for (const Group &G : reverse(Groups))
      emitRecovering(G, Vars, Reporter);
    return;
  }
  ArmSplitter Arms;
  const BasicBlock *Last = nullptr;
  for (const Group &G : Groups) {
    if (G.front().A.I->getParent() != Last)
      Arms.splitBefore(*G.front().A.I);
    Last = G.front().A.I->getParent();
  }
  Arms.update(Groups);
  Batcher Placed(*Groups.front().front().A.I->getFunction(), Vars);
  for (const Group &G : Groups)
    Placed.add(G);

  // Last first here too, so that splitting moves each instruction only once.
  for (Batch &Shared : reverse(Placed.Batches)) {
    IRBuilder<> B(Shared.Before);
    SmallVector<Value *> Fails;
    for (const Member &M : Shared.Members)
      Fails.push_back(ifReached(B, M, GroupTest(*M.G, Vars, B).fails()));
    Shared.Cold = SplitBlockAndInsertIfThen(
        B.CreateOr(Fails), Shared.Before->getIterator(),
        /*Unreachable=*/true, unlikely(*Shared.Before));
    // The backend cannot turn a branch round once it has chosen instructions,
    // and ptxas puts whatever follows a branch in the hot path.
    Shared.Cold->getParent()->moveAfter(&Shared.Cold->getFunction()->back());
  }
  // But the reporter ranks sites by the order that it hears of them.
  for (Batch &Shared : Placed.Batches)
    for (const Member &M : Shared.Members) {
      IRBuilder<> B(Shared.Cold);
      GroupTest Test(*M.G, Vars, B);
      if (&M != &Shared.Members.back())
        B.SetInsertPoint(SplitBlockAndInsertIfThen(
            ifReached(B, M, Test.failsAgain()), Shared.Cold->getIterator(),
            /*Unreachable=*/true));
      Test.report(Reporter, /*Recover=*/false);
    }
}
