//===- Waits.cpp - Code that waits for other blocks -----------------------===//
//
// Such code hangs, or is refused, unless all its blocks run at once. To take a
// loop for a wait costs some speed, and to miss one may cost a launch.
//
//===----------------------------------------------------------------------===//

#include "Waits.h"
#include "Pressure.h"
#include "smemguard/Support/Target.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace smemguard;

/// Whether \p I can be there only to see what another block has written.
static bool watches(const Instruction &I) {
  if (isa<LoadInst>(I))
    return I.isVolatile() || I.isAtomic();
  // Counters and maxima are left out, but not an addition of zero.
  if (const auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return !I.use_empty() &&
           (Update->getOperation() == AtomicRMWInst::Xchg ||
            match(Update->getValOperand(), PatternMatch::m_Zero()));
  static const Regex Reads(
      R"((ld[a-z.]*\.(acquire|relaxed|volatile|cg|cv)|atom|atomic\.[a-z]+\.gen)\.)");
  StringRef Text = instructionText(I);
  return isa<AtomicCmpXchgInst>(I) ||
         (!Text.empty() && Reads.match(Text) && !Text.contains(".shared") &&
          !Text.contains(".cta"));
}

/// For each value, the number of loops in which it differs from turn to turn.
static DenseMap<const Value *, unsigned> findVarying(const LoopInfo &LI) {
  DenseMap<const Value *, unsigned> Counts;
  for (const Loop *L : LI.getLoopsInPreorder()) {
    SetVector<const Instruction *> Varying;
    Varying.insert_range(make_pointer_range(L->getHeader()->phis()));
    for (unsigned N = 0; N != Varying.size(); ++N)
      for (const User *U : Varying[N]->users())
        if (L->contains(cast<Instruction>(U)))
          Varying.insert(cast<Instruction>(U));
    for (const Instruction *I : Varying)
      ++Counts[I];
  }
  return Counts;
}

bool smemguard::mayPoll(Function &F, const Origins &Where) {
  SmallVector<const Instruction *> Watching;
  for (const Instruction &I : instructions(F))
    if (watches(I) && none_of(I.operand_values(), [&](const Value *Operand) {
          Origin From = Where.of(Operand);
          return !From.Variables.empty() && !From.Flags;
        }))
      Watching.push_back(&I);
  if (Watching.empty())
    return false;
  DominatorTree DT(F);
  LoopInfo LI(DT);
  DenseMap<const Value *, unsigned> Varying = findVarying(LI);
  return any_of(Watching, [&](const Instruction *I) {
    // The loop may also be in the inline PTX, or in a caller.
    unsigned Depth = LI.getLoopDepth(I->getParent());
    return instructionText(*I).contains("bra") ||
           (Depth ? Varying.lookup(I) < Depth : !isKernel(F));
  });
}
