//===- Carried.cpp - The registers that a loop cannot do without ----------===//
//
// Launches depend on this never being too high, so what is in doubt is left
// out.
//
//===----------------------------------------------------------------------===//

#include "Carried.h"
#include "Pressure.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace smemguard;

using Values = SetVector<const Value *>;

/// Whether \p I gives its result to a whole warp.
static bool broadcasts(const Instruction &I) {
  return any_of(
      ArrayRef<StringRef>{"shfl", "redux", "vote"},
      [&](StringRef Name) { return instructionText(I).contains(Name); });
}

/// What differs among the threads of a warp. ptxas has other registers for
/// the rest.
static Values findPerThread(const Function &F) {
  Values Found;
  for (const Instruction &I : instructions(F))
    if (StringRef Text = instructionText(I);
        Text.ends_with("sreg.tid.x") || Text.contains("mma."))
      Found.insert(&I);
  for (unsigned N = 0; N != Found.size(); ++N)
    for (const User *U : Found[N]->users())
      if (!broadcasts(*cast<Instruction>(U)))
        Found.insert(U);
  return Found;
}

/// Whether \p L might be unrolled whole, and its turns then be interleaved.
static bool mayDissolve(const Loop &L) {
  bool Counts = false;
  for (const BasicBlock *Block : L.blocks()) {
    for (const Instruction &I : *Block)
      if (instructionText(I).starts_with("llvm.nvvm.barrier"))
        return false;
    if (!L.isLoopExiting(Block))
      continue;
    const auto *Test = dyn_cast<CmpInst>(Block->getTerminator()->getOperand(0));
    Counts |= !Test || any_of(Test->operands(), IsaPred<Constant>);
  }
  return Counts;
}

/// For each value that comes of what \p L reads, the instruction that made it,
/// however many phis pass it on. Counters are left out, since ptxas works them
/// out from each other.
static DenseMap<const Value *, const Value *> findData(const Loop &L) {
  DenseMap<const Value *, const Value *> Makers;
  SmallVector<const Value *> Work;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      if (I.mayReadFromMemory())
        Work.push_back(Makers[&I] = &I);
  while (!Work.empty()) {
    const Value *V = Work.pop_back_val();
    for (const User *U : V->users()) {
      bool Passes =
          isa<PHINode, SelectInst>(U) && !V->getType()->isIntegerTy(1);
      if (L.contains(cast<Instruction>(U)) &&
          Makers.try_emplace(U, Passes ? Makers.lookup(V) : U).second)
        Work.push_back(U);
    }
  }
  return Makers;
}

unsigned smemguard::carriedRegisters(const Function &F, const LoopInfo &LI) {
  Values PerThread = findPerThread(F);
  unsigned Most = 0;
  for (const Loop *L : LI.getLoopsInPreorder()) {
    DenseMap<const Value *, const Value *> Makers = findData(*L);
    SmallPtrSet<const Value *, 16> Counted;
    unsigned Carried = 0;
    for (const PHINode &Phi : L->getHeader()->phis()) {
      const Value *Maker = Makers.lookup(&Phi);
      if (!Maker || !PerThread.contains(Maker) || !Counted.insert(Maker).second)
        continue;
      // An address or a long integer may be narrowed, and small values packed.
      unsigned Words = Phi.getDataLayout()
                           .getTypeStoreSize(Phi.getType())
                           .getKnownMinValue() /
                       4;
      Carried += Phi.getType()->isIntOrPtrTy() ? std::min(Words, 1U) : Words;
    }
    if (Carried > Most && !mayDissolve(*L))
      Most = Carried;
  }
  // The stack pointer, the two that ptxas reserves, and one to work in.
  return alignTo(Most + 4, 8);
}
