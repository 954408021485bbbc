//===- ProvenanceInRecursion.cpp - Provenance in one word -----------------===//
//
// Whatever a recursive function keeps across a call takes room in each frame,
// and CUDA's stack is small. So there an address is joined by one word, with
// its variable's Id and start. Offsets are worked out of the address where they
// are used, and an address that can be in just one variable needs no word at
// all.
//
//===----------------------------------------------------------------------===//

#include "PointerBounds.h"
#include "Provenance.h"
#include "smemguard/IR/InlineAsm.h"
#include "smemguard/IR/Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

static constexpr unsigned StartBits = abi::WindowBits;
static_assert(MaxIdInRecursion < 1 << (32 - StartBits));

static Value *inWindow(IRBuilderBase &B, Value *V) {
  return windowAddress(B, V, V->getType() == B.getPtrTy(), 0);
}

static Value *pack(IRBuilderBase &B, Value *Id, Value *Start) {
  Value *Known = B.CreateICmpULT(Id, B.getInt32(MaxIdInRecursion));
  Id = B.CreateSelect(Known, B.CreateAdd(Id, B.getInt32(1)), B.getInt32(0));
  return B.CreateOr(B.CreateShl(Id, StartBits),
                    B.CreateAnd(Start, maskTrailingOnes<uint32_t>(StartBits)));
}

Provenance ProvenanceBuilder::unpack(Value *Word, Value &V) {
  Origin From = Where.of(&V);
  Value *Start = B.CreateAnd(Word, maskTrailingOnes<uint32_t>(StartBits));
  return {From.isOneVariable()
              ? B.getInt32(From.Variables.front())
              : B.CreateSub(B.CreateLShr(Word, StartBits), B.getInt32(1)),
          B.CreateSExt(B.CreateSub(inWindow(B, &V), Start), B.getInt64Ty())};
}

/// Whether \p V, in a recursive function, has a word for its provenance.
bool ProvenanceBuilder::isPacked(Value &V) const {
  if (!isa<Instruction, Argument>(V) || !Where.of(&V).ThroughRecursion ||
      !Where.isRecursive(isa<Argument>(V)
                             ? *cast<Argument>(V).getParent()
                             : *cast<Instruction>(V).getFunction()))
    return false;
  if (CallBase *Call = Results.lookup(&V))
    return Where.isRecursive(*Call->getCalledFunction());
  return Added.contains(&V) || isa<PHINode, SelectInst>(V) ||
         (isa<User>(V) && Where.carrier(cast<User>(V)));
}

/// The word of any address \p V, at hand just before \p Before.
Value *ProvenanceBuilder::wordOf(Value &V, Instruction &Before) {
  B.SetInsertPoint(&Before);
  // Every kernel that gets here has the variable, so it costs nothing to name.
  if (Origin From = Where.of(&V); From.isOneVariable()) {
    const SharedVariable &Var = Vars[From.Variables.front()];
    return pack(B, B.getInt32(Var.Id),
                B.CreateAdd(inWindow(B, Var.Global), B.getInt32(Var.Offset)));
  }
  if (!isPacked(V)) {
    Provenance P = available(&V);
    B.SetInsertPoint(&Before);
    return pack(
        B, P.Id,
        B.CreateSub(inWindow(B, &V), B.CreateTrunc(P.Offset, B.getInt32Ty())));
  }
  if (CallBase *Call = Results.lookup(&V))
    return resultPart(*Call, 0);
  if (auto *Arg = dyn_cast<Argument>(&V)) {
    // From a register, all that is worked out of it would be kept across calls,
    // and so would the address of an alloca.
    std::string Slot = names::ProvenanceSlot.str() + utostr(Arg->getArgNo());
    Value *Loaded = emitPTX(B, "ld.local.b32 $0, [" + Slot + "];", "=r", {},
                            B.getInt32Ty());
    if (Words.try_emplace(Arg).second) {
      Function &F = *Arg->getParent();
      B.SetInsertPointPastAllocas(&F);
      emitPTX(B, ".local .b32 " + Slot + "; st.local.b32 [" + Slot + "], $0;",
              "r", F.getArg(Added.lookup(Arg)))
          ->setCannotDuplicate();
      Incomplete.push_back(Arg);
    }
    return Loaded;
  }
  if (Value *Known = Words.lookup(&V))
    return Known;
  if (auto *Phi = dyn_cast<PHINode>(&V)) {
    Incomplete.push_back(Phi);
    B.SetInsertPoint(Phi);
    return Words[Phi] = B.CreatePHI(B.getInt32Ty(), 2);
  }
  if (auto *Select = dyn_cast<SelectInst>(&V)) {
    Value *Yes = wordOf(*Select->getTrueValue(), *Select),
          *No = wordOf(*Select->getFalseValue(), *Select);
    B.SetInsertPoint(Select);
    return Words[Select] = B.CreateSelect(Select->getCondition(), Yes, No);
  }
  return wordOf(*Where.carrier(cast<User>(V)), Before);
}
