//===- Possible.cpp - Accesses that data only switches on or off ----------===//

#include "Possible.h"
#include "smemguard/IR/Names.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;
using namespace smemguard;

static constexpr unsigned MaxBlocks = 16, MaxDepth = 8;

/// Whether \p V is there at \p Place, or can be worked out there.
static bool isAvailable(Value *V, Instruction &Place, const DominatorTree &Tree,
                        unsigned Depth = 0) {
  auto *I = dyn_cast<Instruction>(V);
  return !I || Tree.dominates(I, &Place) ||
         (Depth != MaxDepth && !I->mayReadOrWriteMemory() &&
          isSafeToSpeculativelyExecute(I) &&
          all_of(I->operand_values(), [&](Value *Operand) {
            return isAvailable(Operand, Place, Tree, Depth + 1);
          }));
}

static Value *workOut(Value *V, Instruction &Place, const DominatorTree &Tree) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || Tree.dominates(I, &Place))
    return V;
  Instruction *Copy = I->clone();
  Copy->dropPoisonGeneratingAnnotations();
  Copy->dropUBImplyingAttrsAndMetadata();
  for (Use &Operand : Copy->operands())
    Operand = workOut(Operand, Place, Tree);
  Copy->insertBefore(Place.getIterator());
  return Copy;
}

BasicBlock *smemguard::forkBefore(const DataAccess &A, const Body &Of,
                                  const Slicer &Slice,
                                  const DominatorTree &Tree) {
  if (!A.isSimple() || Slice.isLoose(A.Address))
    return nullptr;
  const DomTreeNode *Node = Tree[A.I->getParent()];
  for (unsigned N = 0; Node && !Slice.isFixed(Node->getBlock()); ++N)
    Node = N == MaxBlocks ? nullptr : Node->getIDom();
  if (!Node)
    return nullptr;
  BasicBlock *Fork = Node->getBlock();
  SmallSetVector<BasicBlock *, MaxBlocks> Between;
  Between.insert(A.I->getParent());
  for (unsigned N = 0; N != Between.size(); ++N) {
    if (N == MaxBlocks || any_of(*Between[N], [&](Instruction &I) {
          const Event *E = Of.At.lookup(&I);
          return E && !E->Orderings.empty();
        }))
      return nullptr;
    for (BasicBlock *From : predecessors(Between[N]))
      if (From != Fork)
        Between.insert(From);
  }
  return isAvailable(A.Address, *Fork->getTerminator(), Tree) ? Fork : nullptr;
}

void smemguard::checkPossible(Body &Of, ShadowCode &B) {
  DominatorTree Tree(*Of.F);
  MapVector<Instruction *, SmallVector<DataAccess, 2>> AtForks;
  bool IsAnyUnchecked = false;
  for (const Event &E : Of.Events)
    for (DataAccess A : E.Accesses) {
      if (!A.Fork || !Tree.isReachableFromEntry(A.I->getParent()))
        continue;
      const DomTreeNode *Node = Tree[A.I->getParent()]->getIDom();
      auto Branch = [&] { return Node->getBlock()->getTerminator(); };
      while (Node && Branch()->getMetadata(names::Watched) != A.Fork)
        Node = Node->getIDom();
      // The bounds checks may have changed the code between the two.
      if (!Node || !isAvailable(A.Address, *Branch(), Tree)) {
        IsAnyUnchecked = true;
        continue;
      }
      A.Address = workOut(A.Address, *Branch(), Tree);
      AtForks[Branch()].push_back(A);
    }
  for (auto &[Branch, Accesses] : AtForks) {
    B.SetInsertPoint(Branch);
    B.enterIf(B.CreateIsNotNull(
        B.call("inline_can_stand", B.getInt32Ty(), {B.S.Block})));
    for (const DataAccess &A : Accesses)
      B.call(
          "possible_access",
          {B.S.Block, B.clock(),
           B.getInt32(shadow::PossibleSite | (A.writes() ? shadow::Writes : 0) |
                      (A.Atomic ? shadow::IsAtomic : 0)),
           B.CreateFreeze(B.address(A)), B.getInt32(A.Bytes)});
  }
  if (IsAnyUnchecked) {
    B.SetInsertPointPastAllocas(Of.F);
    B.call("inline_stand_alone", {B.S.Block});
  }
}
