//===- Wraps.cpp - Indices whose bytes wrap 64 bits -----------------------===//
//
// `s[i]` with i = 2^62 is at byte 0 of a float array, and once the optimiser
// has folded the scaling nothing shows otherwise. So first the bits that
// scaling drops are added back, times a factor that the optimiser cannot know:
//
//   %p = getelementptr float, ptr %s, i64 %i
//   %top = %i, rounded to a multiple of 2^61
//   %factor = call i64 @smemguard.wrap(i64 <4 * %i>)
//   %q = getelementptr i8, ptr %p, i64 <%top * %factor>
//
// Where the index is seen to be small, all this folds away. In the end the
// program gets a factor of 0. The checks get 1 if the bytes are near zero, and
// otherwise need no help; so `(s - first)[key]` passes for keys of any size.
//
//===----------------------------------------------------------------------===//

#include "Wraps.h"
#include "Expose.h"
#include "Markers.h"
#include "smemguard/Analysis/Origins.h"
#include "smemguard/Transforms/Steps.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

static constexpr StringLiteral MarkerName = "smemguard.wrap";

namespace {
struct WideIndex {
  Value *Index;
  uint64_t Stride;
  /// Scaling keeps a signed index of this many bits.
  unsigned SafeBits;
};
} // namespace

static SmallVector<WideIndex, 2> wideIndices(const Value &V,
                                             const DataLayout &DL) {
  // The prover takes no larger power of two for a factor.
  constexpr unsigned MostBits = 61;
  SmallVector<WideIndex, 2> Found;
  auto *GEP = dyn_cast<GEPOperator>(&V);
  if (!GEP || !GEP->getType()->isPointerTy() ||
      DL.getIndexTypeSizeInBits(GEP->getType()) != 64)
    return Found;
  for (auto Step = gep_type_begin(GEP); Step != gep_type_end(GEP); ++Step) {
    Value *Index = Step.getOperand();
    if (!Index->getType()->isIntegerTy(64))
      continue;
    uint64_t Stride = Step.getSequentialElementStride(DL).getKnownMinValue();
    unsigned SafeBits = std::min(MostBits, 64 - Log2_64_Ceil(Stride));
    if (Stride > 1 && isUInt<24>(Stride) &&
        ComputeMaxSignificantBits(Index, DL) > SafeBits)
      Found.push_back({Index, Stride, SafeBits});
  }
  return Found;
}

static void mark(Instruction &GEP, const WideIndex &W) {
  Module &M = *GEP.getModule();
  IRBuilder<> B(GEP.getNextNode());
  B.SetCurrentDebugLocation(GEP.getDebugLoc());
  Function *Marker = declareMarker(
      M, MarkerName, FunctionType::get(B.getInt64Ty(), B.getInt64Ty(), false));
  Marker->setDoesNotAccessMemory();
  Marker->setSpeculatable();

  uint64_t Unit = uint64_t(1) << W.SafeBits;
  Value *Top = B.CreateAnd(B.CreateAdd(W.Index, B.getInt64(Unit / 2)), -Unit);
  Value *Factor =
      B.CreateCall(Marker, B.CreateMul(W.Index, B.getInt64(W.Stride)));
  Value *Marked = B.CreatePtrAdd(&GEP, B.CreateMul(Top, Factor));
  GEP.replaceUsesWithIf(Marked, [&](Use &U) { return U.getUser() != Marked; });
}

bool smemguard::markWraps(Module &M) {
  SharedVariables Vars(M);
  if (Vars.empty() || isChecked(M) || M.getFunction(MarkerName))
    return false;
  const DataLayout &DL = M.getDataLayout();
  expandConstants(Vars, [&](auto &C) { return !wideIndices(C, DL).empty(); });
  Origins Where(M, Vars);
  SmallVector<std::pair<Instruction *, WideIndex>> Found;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (Origin From = isa<GetElementPtrInst>(I) ? Where.of(&I) : Origin();
          !From.Variables.empty() || (From.Flags & Origin::Hidden))
        for (const WideIndex &W : wideIndices(I, DL))
          Found.emplace_back(&I, W);
  for (auto &[GEP, W] : Found)
    mark(*GEP, W);
  return !Found.empty();
}

DenseMap<Value *, Value *> smemguard::copyWithWraps(Module &M,
                                                    IRBuilderBase &B) {
  DenseMap<Value *, Value *> Copies;
  Function *Marker = M.getFunction(MarkerName);
  if (!Marker)
    return Copies;
  SetVector<User *> Marked(from_range, Marker->users());
  SmallVector<Instruction *> Clones;
  for (unsigned N = 0; N != Marked.size(); ++N) {
    auto *I = cast<Instruction>(Marked[N]);
    B.SetInsertPoint(I);
    if (isa<CallInst>(I)) {
      // As far as a 32-bit index can bring an address back from.
      constexpr uint64_t Near = uint64_t(1) << 40;
      Value *Bytes = B.CreateAdd(I->getOperand(0), B.getInt64(Near));
      Copies[I] = B.CreateZExt(B.CreateICmpULT(Bytes, B.getInt64(2 * Near)),
                               I->getType());
    } else {
      Copies[I] = Clones.emplace_back(B.Insert(I->clone()));
    }
    for (User *U : I->users())
      if (isa<BinaryOperator, PHINode, SelectInst, FreezeInst>(U) &&
          !cast<Instruction>(U)->hasMetadata(LLVMContext::MD_nosanitize))
        Marked.insert(U);
  }
  for (Instruction *Clone : Clones) {
    Clone->dropPoisonGeneratingAnnotations();
    for (Use &Operand : Clone->operands())
      Operand = Copies.lookup_or(Operand, Operand.get());
  }
  return Copies;
}

void smemguard::dropWrapMarks(Module &M) {
  Function *Marker = M.getFunction(MarkerName);
  if (!Marker)
    return;
  noteHolders(*Marker);
  while (!Marker->use_empty()) {
    auto *Call = cast<CallInst>(Marker->user_back());
    replaceAndRecursivelySimplify(Call, ConstantInt::get(Call->getType(), 0));
  }
  Marker->eraseFromParent();
}
