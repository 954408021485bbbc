//===- Overlap.cpp - Lets loads overlap across a run of tests -------------===//
//
// Once `sum += table[keys[i]]` is unrolled, each key is loaded after the test
// of the one before, and the thread waits for them one at a time. Without the
// tests they are all loaded in any case, so they move up:
//
//   a = keys[i]; b = keys[i + 1];
//   if (a >= 64) report; sum += table[a];
//   if (b >= 64) report; sum += table[b];
//
//===----------------------------------------------------------------------===//

#include "EntryTest.h"
#include "PlaceTests.h"
#include "smemguard/IR/Names.h"
#include "smemguard/Passes/Steps.h"
#include "smemguard/Support/Target.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace smemguard;

/// Each stays in a register from the first test on.
static constexpr unsigned MaxLoads = 8, MaxBytes = 16, MaxDepth = 6;

using Blocks = SmallPtrSet<BasicBlock *, 8>;

static bool isSureToFail(BasicBlock &Block, Function &Report,
                         const Blocks &Failing) {
  for (Instruction &I : Block) {
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && Call->getCalledFunction() == &Report)
      return true;
    if (!canTestAcross(I))
      return false;
  }
  return !succ_empty(&Block) &&
         all_of(successors(&Block),
                [&](BasicBlock *Next) { return Failing.contains(Next); });
}

/// If \p Block ends in a test, the block that only a pass leads to.
static BasicBlock *afterTest(BasicBlock &Block, const Blocks &Failing) {
  auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
  if (Branch && Branch->isConditional() && !Failing.contains(&Block))
    for (unsigned N : {0, 1})
      if (Failing.contains(Branch->getSuccessor(N)) &&
          Branch->getSuccessor(1 - N)->getSinglePredecessor())
        return Branch->getSuccessor(1 - N);
  return nullptr;
}

static bool isShared(const Value *Pointer) {
  return getUnderlyingObject(Pointer)->getType()->getPointerAddressSpace() ==
         NVPTXAS::ADDRESS_SPACE_SHARED;
}

static bool loadsElsewhere(const Instruction &I) {
  const auto *Load = dyn_cast<LoadInst>(&I);
  if (!Load || !Load->isSimple() ||
      I.getDataLayout().getTypeStoreSize(I.getType()) > MaxBytes ||
      isShared(Load->getPointerOperand()))
    return false;
  const Value *Object = getUnderlyingObject(Load->getPointerOperand());
  return isa<AllocaInst, GlobalVariable>(Object) ||
         (isa<Argument>(Object) && isKernel(*I.getFunction()));
}

static bool canLoadAcross(const Instruction &I) {
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    return Store->isSimple() && isShared(Store->getPointerOperand());
  if (const auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return Update->getOrdering() == AtomicOrdering::Monotonic &&
           isShared(Update->getPointerOperand());
  const auto *Call = dyn_cast<CallBase>(&I);
  return !I.mayHaveSideEffects() && !(Call && Call->isConvergent());
}

/// Adds to \p Moving the operands of \p I that are in \p Passed, and then it.
static bool gather(Instruction &I, const Blocks &Passed,
                   SmallSetVector<Instruction *, 8> &Moving, unsigned Depth) {
  for (Value *Operand : I.operand_values())
    if (auto *From = dyn_cast<Instruction>(Operand);
        From && Passed.contains(From->getParent()) && !Moving.contains(From) &&
        (!Depth || From->mayReadOrWriteMemory() ||
         !isSafeToSpeculativelyExecute(From) ||
         !gather(*From, Passed, Moving, Depth - 1)))
      return false;
  return Moving.insert(&I);
}

/// Moves loads to the end of \p Head, and notes the blocks that they left.
static SmallVector<Value *> raiseLoads(BasicBlock &Head, const Blocks &Failing,
                                       Blocks &Finished) {
  SmallVector<Value *> Loads;
  Blocks Passed;
  // Only a load that leads to a further test is held up by the one before.
  for (BasicBlock *Block = afterTest(Head, Failing);
       Block && afterTest(*Block, Failing);
       Block = afterTest(*Block, Failing)) {
    Passed.insert(Block);
    for (Instruction &I : make_early_inc_range(*Block)) {
      if (!canLoadAcross(I) || Loads.size() == MaxLoads)
        return Loads;
      SmallSetVector<Instruction *, 8> Moving;
      if (!loadsElsewhere(I) || !gather(I, Passed, Moving, MaxDepth))
        continue;
      for (Instruction *Moved : Moving)
        Moved->moveBefore(Head.getTerminator()->getIterator());
      Loads.push_back(&I);
    }
    Finished.insert(Block);
  }
  return Loads;
}

static Constant *sinkOf(Module &M) {
  Type *Ty = ArrayType::get(Type::getInt8Ty(M.getContext()), MaxBytes);
  return M.getOrInsertGlobal(names::Sink, Ty, [&] {
    auto *Sink = new GlobalVariable(M, Ty, /*isConstant=*/false,
                                    GlobalValue::InternalLinkage,
                                    Constant::getNullValue(Ty), names::Sink);
    Sink->setAlignment(Align(MaxBytes));
    return Sink;
  });
}

bool smemguard::overlapLoads(Module &M) {
  Function *Report = M.getFunction(names::Reports[0]);
  if (!Report)
    return false;
  SmallSetVector<Function *, 8> Checked;
  for (User *U : Report->users())
    if (auto *Call = dyn_cast<CallInst>(U);
        Call && !Call->getFunction()->hasOptNone())
      Checked.insert(Call->getFunction());
  bool Changed = false;
  for (Function *F : Checked) {
    Blocks Failing, Finished;
    for (BasicBlock *Block : post_order(F))
      if (isSureToFail(*Block, *Report, Failing))
        Failing.insert(Block);
    // The checked body has no registers to spare.
    if (BasicBlock *Second = EntryTest::checkedBodyOf(*F))
      Finished.insert_range(depth_first(Second));
    for (BasicBlock *Head : ReversePostOrderTraversal(F)) {
      if (Finished.contains(Head))
        continue;
      SmallVector<Value *> Loads = raiseLoads(*Head, Failing, Finished);
      if (Loads.empty())
        continue;
      // With no use on the other side, ptxas would sink them again.
      Instruction *Test = Head->getTerminator();
      BasicBlock *Fails =
          Test->getSuccessor(!Failing.contains(Test->getSuccessor(0)));
      IRBuilder<> B(SplitBlockPredecessors(Fails, Head, "")->getTerminator());
      for (Value *Load : Loads)
        B.CreateStore(Load, sinkOf(M), /*isVolatile=*/true);
      Changed = true;
    }
  }
  return Changed;
}
