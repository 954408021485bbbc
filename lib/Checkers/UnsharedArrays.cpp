//===- UnsharedArrays.cpp - Per-thread arrays used as shared ones ---------===//
//
// The sign is a thread that waits at a barrier and then reads an element of its
// own array that it never wrote, where threadIdx chose that element or the ones
// that it did write.
//
//===----------------------------------------------------------------------===//

#include "Verifier.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

static bool isArray(const Instruction &I) {
  const auto *Slot = dyn_cast<AllocaInst>(&I);
  return Slot && Slot->getAllocatedType()->isArrayTy();
}

namespace {

class ArrayWatcher : public Observer {
public:
  struct History {
    std::map<int64_t, uint64_t> Written;
    std::optional<unsigned> BarriersAtWrite;
    bool WrittenByIndex = false, Unclear = false;
    /// A read that no write of this thread came before.
    SourceLoc BadRead;
  };

  bool watches(const AllocaInst &Slot) override { return isArray(Slot); }
  void loseSight(const AllocaInst &Slot) override {
    if (isArray(Slot))
      Arrays[&Slot].Unclear = true;
  }
  void touch(const Touch &T) override {
    if (!T.Slot)
      return;
    History &H = Arrays[T.Slot];
    std::optional<int64_t> Offset = T.Address.offset();
    bool ByIndex = T.Address.Taints & FromThread;
    if (T.What.Kind != AccessKind::Read) {
      H.Unclear |= !Offset;
      H.WrittenByIndex |= ByIndex;
      uint64_t &Bytes = H.Written[Offset.value_or(0)];
      Bytes = std::max(Bytes, T.Bytes);
      H.BarriersAtWrite = H.BarriersAtWrite.value_or(T.BarriersPassed);
    } else if (Offset && !H.Unclear && !H.BadRead &&
               (ByIndex || H.WrittenByIndex) &&
               H.BarriersAtWrite.value_or(0) < T.BarriersPassed &&
               none_of(H.Written, [&](const auto &Write) {
                 return Write.first < int64_t(*Offset + T.Bytes) &&
                        *Offset < int64_t(Write.first + Write.second);
               })) {
      H.BadRead = userLocation(*T.What.I, T.Calls);
      Misread.push_back(T.Slot);
    }
  }

  DenseMap<const AllocaInst *, History> Arrays;
  SmallVector<const AllocaInst *> Misread;
};

using ArrayFacts = StringMap<SmallVector<const VariableFact *, 2>>;

} // namespace

/// Clang makes a function's slots in the order of its declarations.
static const VariableFact *findDeclaration(const AllocaInst &Slot,
                                           const ArrayFacts &Facts) {
  auto SizeOf = [](const Instruction &I) {
    return I.getDataLayout()
        .getTypeAllocSize(cast<AllocaInst>(I).getAllocatedType())
        .getKnownMinValue();
  };
  SmallVector<const Instruction *> Slots;
  for (const Instruction &I : *Slot.getParent())
    if (isArray(I) && SizeOf(I) == SizeOf(Slot))
      Slots.push_back(&I);
  auto Declared = Facts.lookup(Slot.getFunction()->getName());
  erase_if(Declared, [&](const VariableFact *D) {
    return product_of(D->Dims, D->ElementSize) != SizeOf(Slot);
  });
  if (Declared.size() != Slots.size())
    return nullptr;
  return Declared[find(Slots, &Slot) - Slots.begin()];
}

static void report(Verifier &V, const AllocaInst &Slot, const SourceLoc &Read,
                   const ArrayFacts &Facts) {
  VariableFact Array{"", Slot.getName().str()};
  Array.Loc = Read;
  if (const VariableFact *Declared = findDeclaration(Slot, Facts))
    Array = *Declared;
  else
    for (DbgVariableRecord *Record :
         findDVRDeclares(const_cast<AllocaInst *>(&Slot))) {
      Array.Name = Record->getVariable()->getName();
      Array.Loc = locate(*Record->getDebugLoc());
    }
  std::string Name = Array.Name.empty() ? "an array" : "'" + Array.Name + "'";
  V.Diags.report(
      {Check::UnsharedArray,
       Array.Loc,
       "each thread has its own copy of " + Name +
           ", but threads use it to pass data across a barrier",
       {{Read, "this reads an element that the same thread never wrote"},
        {Array.Loc, "declare it __shared__", Array.Fix}}});
}

void smemguard::checkUnsharedArrays(Verifier &V) {
  if (!V.Diags.isEnabled(Check::UnsharedArray))
    return;
  ArrayFacts Facts;
  for (const VariableFact &Array : V.Source.LocalArrays)
    Facts[Array.Symbol].push_back(&Array);
  DenseSet<const Function *> WithArray;
  for (const Function &F : V.M) {
    if (F.isDeclaration())
      continue;
    if (any_of(F.getEntryBlock(), isArray) &&
        (!F.getSubprogram() || isUserFile(V.M, locate(F).File)))
      WithArray.insert(&F);
  }

  for (const Root &R : V.Roots) {
    if (!V.hasBarrier(R) || none_of(R.Reached.Functions, [&](auto *F) {
          return WithArray.contains(F);
        }))
      continue;
    // Thread 0 is often the one that writes everything.
    for (uint64_t Index : {0, 1}) {
      Thread T = firstThread(R.Launches.empty() ? nullptr : R.Launches.front());
      if (Index >= T.BlockDim[0].value_or(2))
        continue;
      T.ThreadIdx[0] = Index;
      T.Undecided = Arms::Likely;
      ArrayWatcher Watcher;
      V.Threads.run(R.F, T, Watcher, V.ThreadSteps / 2);
      for (const AllocaInst *Slot : Watcher.Misread)
        if (WithArray.contains(Slot->getFunction()))
          report(V, *Slot, Watcher.Arrays[Slot].BadRead, Facts);
    }
  }
}
