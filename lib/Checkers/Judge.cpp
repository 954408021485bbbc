//===- Judge.cpp - Finds the bad accesses of a thread ---------------------===//

#include "Judge.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

/// Whether a subscript in \p T's own address leaves its row or member.
/// `a[0][i]` and a trailing `[1]` are ways to run on deliberately.
static bool leavesSubobject(const Touch &T, BadAccess &Bad) {
  auto *GEP = dyn_cast<GetElementPtrInst>(T.What.Address);
  auto *Array =
      GEP ? dyn_cast<ArrayType>(GEP->getSourceElementType()) : nullptr;
  if (!Array || GEP->getNumIndices() != 2 || Array->getNumElements() < 2 ||
      !isUserFile(*GEP->getModule(), locate(*GEP).File))
    return false;
  const SharedVariable &Var = *T.Address.Var;
  if (isa<Constant>(GEP->getPointerOperand()) &&
      !Var.Global->getValueType()->isStructTy())
    return false;
  Bad.Index = T.ValueOf(GEP->getOperand(2)).offset().value_or(0);
  Bad.Length = Array->getNumElements();
  return uint64_t(Bad.Index) >= Bad.Length;
}

static bool runsAway(const Touch &T) {
  const SharedVariable &Var = *T.Address.Var;
  uint64_t Distance = AbsoluteValue(T.Address.offset().value_or(0));
  if (T.What.Form == AddressForm::Cluster && Distance >> abi::WindowBits)
    return false;
  // A block index that cancels out leaves the taint and a small offset.
  return (T.Address.Taints & Grows) && Distance >= FarBlock / 4 &&
         Distance >= (Var.Size ? Var.Size : LargestBlockBytes);
}

Fixed Judge::sizeOf(const SharedVariable &Var) const {
  if (Var.K == SharedVariable::Dynamic)
    return Launch ? Launch->Bytes : std::nullopt;
  return Var.Size ? Fixed(Var.Size) : std::nullopt;
}

/// A kernel's only static variable starts where its shared memory does.
Align Judge::alignmentOf(const SharedVariable &Var) const {
  bool AtStart = Var.K == SharedVariable::Dynamic ||
                 (Var.K == SharedVariable::Static && OneStatic);
  return std::max(Var.Alignment, AtStart ? DynamicAlignment : Align());
}

bool Judge::isBad(const Touch &T, BadAccess &Bad) const {
  const SharedVariable &Var = *T.Address.Var;
  std::optional<int64_t> Offset = T.Address.offset();
  Fixed Size = sizeOf(Var);
  // The bits above the window choose a block of the cluster.
  if (Offset && T.What.Form == AddressForm::Cluster)
    Offset = SignExtend64(*Offset, abi::WindowBits);
  if (Offset && *Offset < 0)
    Bad.K = BadAccess::BeforeStart;
  else if (Size == 0U || (Size && Offset &&
                          SaturatingAdd<uint64_t>(*Offset, T.Bytes) > *Size))
    Bad.K = BadAccess::PastEnd;
  else if (T.Address.Bits.One.countr_zero() <
           Log2(std::min(T.What.Alignment, alignmentOf(Var))))
    Bad.K = BadAccess::Misaligned;
  else if (Launch && leavesSubobject(T, Bad))
    Bad.K = BadAccess::Subobject;
  else
    return false;
  return true;
}

Judge::Judge(const Root &R, const LaunchFact *Launch)
    : Launch(Launch),
      OneStatic(isKernel(R.F) &&
                R.variables(SharedVariable::Static).size() == 1) {}

void Judge::touch(const Touch &T) {
  BadAccess Bad{BadAccess::PastEnd, &T.What, T.Address, T.Bytes};
  uint64_t &End =
      Farthest[T.Address.Var->K == SharedVariable::Dynamic ? nullptr
                                                           : T.Address.Var];
  End = std::max(
      End, SaturatingAdd<uint64_t>(
               std::max<int64_t>(T.Address.offset().value_or(0), 0), T.Bytes));
  // One launch makes one mistake with a variable, however many lines show it.
  // The earliest is the one to name.
  const void *Key = Launch ? static_cast<const void *>(T.Address.Var) : &T.What;
  if (!(By.ImaginaryBlock ? runsAway(T) : isBad(T, Bad)))
    return;
  auto [It, New] = Found.try_emplace(Key, Bad);
  const BadAccess &Old = It->second;
  if (!New && (Old.By.BlockIdx != By.BlockIdx ||
               Old.BarriersPassed <= T.BarriersPassed))
    return;
  Bad.BarriersPassed = T.BarriersPassed;
  Bad.Loc = userLocation(*T.What.I, T.Calls);
  Bad.By = By;
  if (!T.Calls.empty())
    if (SourceLoc Call = userLocation(*T.Calls.front());
        Call.str() != Bad.Loc.str())
      Bad.Caller = Call;
  It->second = Bad;
}
