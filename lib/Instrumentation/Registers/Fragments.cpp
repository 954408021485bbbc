//===- Fragments.cpp - Gives wmma shared addresses ------------------------===//
//
// LLVM leaves the address of a wmma load or store generic, so each takes two
// registers, and a main loop holds a dozen or more. Such kernels fill their
// step, and spill under any limit. A shared address takes one register, or none
// where it is a constant away from another.
//
//===----------------------------------------------------------------------===//

#include "smemguard/Analysis/Memory/Accesses.h"
#include "smemguard/Analysis/Sync/Sync.h"
#include "smemguard/Instrumentation/Registers.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace smemguard;

/// With a shared address ptxas uses ldmatrix, which faults on other rows.
static constexpr unsigned RowAlignment = 16;

/// Dynamic shared memory starts on such a boundary, whatever its declaration.
static bool isAlignedInShared(Value *Address, const DataLayout &DL) {
  constexpr unsigned MaxSteps = 16;
  for (unsigned Steps = 0; Steps != MaxSteps; ++Steps) {
    if (auto *GV = dyn_cast<GlobalVariable>(Address->stripPointerCasts()))
      return GV->getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED &&
             (GV->getAlign().valueOrOne() >= RowAlignment ||
              (GV->isDeclaration() && GV->getValueType()->isEmptyTy()));
    auto *Step = dyn_cast<GEPOperator>(Address->stripPointerCasts());
    if (!Step)
      return false;
    unsigned Width = DL.getIndexTypeSizeInBits(Step->getType());
    SmallMapVector<Value *, APInt, 4> Scales;
    APInt Fixed(Width, 0);
    if (!Step->collectOffset(DL, Width, Scales, Fixed) ||
        Fixed.countr_zero() < Log2_32(RowAlignment) ||
        any_of(Scales, [&](const auto &Term) {
          return computeKnownBits(Term.first, DL).countMinTrailingZeros() +
                     Term.second.countr_zero() <
                 Log2_32(RowAlignment);
        }))
      return false;
    Address = Step->getPointerOperand();
  }
  return false;
}

void smemguard::shortenFragmentAddresses(Function &F) {
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    if (!Call || !hasOpcode(I, {"wmma"}))
      continue;
    for (const Access &A : accessesOf(I)) {
      if (!A.Unknown.empty() || A.Count || A.Form != AddressForm::Generic ||
          (A.Bytes - A.PieceBytes) / (A.Pieces - 1) % RowAlignment ||
          !isAlignedInShared(A.Address, F.getDataLayout()))
        continue;
      IRBuilder<> B(Call);
      Type *Shared = B.getPtrTy(NVPTXAS::ADDRESS_SPACE_SHARED);
      Call->setArgOperand(0, B.CreateAddrSpaceCast(A.Address, Shared));
      Call->setCalledFunction(Intrinsic::getOrInsertDeclaration(
          F.getParent(), Call->getIntrinsicID(), Shared));
    }
  }
}
