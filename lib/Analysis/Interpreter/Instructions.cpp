//===- Instructions.cpp - What an interpreted instruction does ------------===//

#include "Run.h"
#include "smemguard/Support/Target.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace smemguard;

static Datum startOf(const SharedVariable &Var) {
  return {KnownBits::makeConstant(APInt(64, 0)), &Var};
}

Datum Interpreter::Run::valueOf(Value *V) {
  if (auto *Integer = dyn_cast<ConstantInt>(V);
      Integer && V->getType()->isIntegerTy())
    return {KnownBits::makeConstant(Integer->getValue())};
  if (!isa<Constant>(V)) {
    auto It = Top->Values.find(V);
    return It == Top->Values.end() ? Datum::unknown(*V->getType()) : It->second;
  }
  if (const SharedVariable *Var = Shared.Vars.lookup(V))
    return startOf(*Var);
  if (!isa<ConstantExpr>(V))
    return Datum::unknown(*V->getType(), isa<GlobalVariable>(V) ? Global : 0U);
  if (auto It = Shared.Constants.find(V); It != Shared.Constants.end())
    return It->second;
  Datum Value = evaluate(*cast<ConstantExpr>(V));
  return Shared.Constants[V] = Value;
}

/// Whether \p Cmp is `parameter > constant`, which may turn a feature on.
static bool isSwitch(const ICmpInst &Cmp) {
  const auto *Load = dyn_cast<LoadInst>(Cmp.getOperand(0));
  const auto *Slot = Load ? dyn_cast<AllocaInst>(Load->getOperand(0)) : nullptr;
  return Slot && isa<ConstantInt>(Cmp.getOperand(1)) &&
         (ICmpInst::isGT(Cmp.getPredicate()) ||
          ICmpInst::isGE(Cmp.getPredicate())) &&
         all_of(Slot->users(), [](const User *U) {
           return !isa<StoreInst>(U) ||
                  (isa<Argument>(U->getOperand(0)) &&
                   isKernel(*cast<StoreInst>(U)->getFunction()));
         });
}

Datum Interpreter::Run::evaluate(User &Op) {
  SmallVector<Datum, 4> Operands;
  for (Value *Operand : Op.operand_values())
    Operands.push_back(valueOf(Operand));
  Datum Value = compute(cast<Operator>(Op), Operands, DL);
  if (isa<ICmpInst>(Op)) {
    if (T.ImaginaryBlock && (Value.Taints & Grows))
      Value.Bits.resetAll();
    if ((Value.Taints & Guessed) && Value.number() == 1U &&
        isSwitch(cast<ICmpInst>(Op)))
      Value.Bits.resetAll();
    return Value;
  }
  for (const Datum &Operand : Operands)
    if (Operand.Object && Operand.Object != Value.Object)
      Memory.lose(Operand);
  return Value;
}

static bool isAssignedOnce(const AllocaInst &Slot) {
  return hasNItems(Slot.user_begin(), Slot.user_end(), 1, [](const User *U) {
    return !isa<LoadInst, LifetimeIntrinsic>(U);
  });
}

Datum Interpreter::Run::execute(Instruction &I) {
  if (auto *Slot = dyn_cast<AllocaInst>(&I))
    return Memory.allocate(Slot, T.Undecided == Arms::Afresh &&
                                     isAssignedOnce(*Slot));
  if (isa<GetElementPtrInst>(I))
    if (const SharedVariable *Place = Shared.Vars.lookup(&I))
      return startOf(*Place);
  if (auto *Extract = dyn_cast<ExtractValueInst>(&I)) {
    Value *Whole = Extract->getAggregateOperand();
    IntegerType *IndexType = Type::getInt32Ty(I.getContext());
    SmallVector<Value *, 4> Path{ConstantInt::get(IndexType, 0)};
    for (unsigned Index : Extract->indices())
      Path.push_back(ConstantInt::get(IndexType, Index));
    Datum Field = valueOf(Whole);
    Field.Bits = KnownBits::makeConstant(
        APInt(64, DL.getIndexedOffsetInType(Whole->getType(), Path)));
    return Memory.load(Field, *I.getType(), DL);
  }
  if (isa<FenceInst>(I))
    meet(Meeting::Ran, I, Acquires);
  if (!isa<LoadInst, StoreInst, CallBase, AtomicRMWInst, AtomicCmpXchgInst>(I))
    return evaluate(I);

  if (auto *Call = dyn_cast<CallBase>(&I))
    return executeCall(*Call);

  auto *Store = dyn_cast<StoreInst>(&I);
  Datum Pointer = valueOf(I.getOperand(Store ? 1 : 0));
  if (isWatched(Pointer))
    observe(I);
  if (isTogether() && !Pointer.isAddress() && !isa<LoadInst>(I))
    noteStore(I);
  if (isTogether() && isa<LoadInst>(I) && I.isAtomic())
    meet(Meeting::Ran, I, Shared.Branches.effectsOf(I));
  unsigned Marked = std::exchange(Watcher.MarksRead, 0);
  if (Store) {
    Value *Stored = Store->getValueOperand();
    Datum Value = valueOf(Stored);
    // A copy of a pointer variable is not meant as other storage.
    if (Value.Var && Value.offset() == 0 && !(Value.Taints & ~Varying) &&
        !isa<Argument>(Stored) && (!Value.Name || isa<CallBase>(Stored)))
      Value.Name = Store;
    Memory.store(Pointer, Value, *Stored->getType(), DL);
    return {};
  }
  Datum Value =
      isa<LoadInst>(I) ? Memory.load(Pointer, *I.getType(), DL) : evaluate(I);
  Value.Taints |= Marked;
  if (I.getType()->isPointerTy())
    Value.Taints |= Pointer.Taints & Global;
  else if (Pointer.Taints & Global)
    Value.Taints |= FromData;
  return Value;
}

Datum Interpreter::Run::executeCall(CallBase &Call) {
  if (Call.isLifetimeStartOrEnd())
    return {};
  if (std::optional<Datum> Register = readRegister(Call))
    return *Register;
  if (Function *Callee = Call.getCalledFunction();
      Callee && !Callee->isDeclaration() && !Callee->isInterposable())
    return call(Call, *Callee);
  unsigned Effects = Shared.Branches.effectsOf(Call);
  if (any_of(Call.args(), [&](Value *V) { return isWatched(valueOf(V)); }))
    observe(Call);
  Watcher.MarksRead = 0;
  if (isTogether() && (Effects & Stores))
    noteStore(Call);
  meet((Effects & Unseen) == Unseen ? Meeting::Skipped : Meeting::Ran, Call,
       Effects);
  if (auto *Fill = dyn_cast<MemIntrinsic>(&Call)) {
    auto *Copy = dyn_cast<MemTransferInst>(Fill);
    Memory.copy(valueOf(Fill->getRawDest()),
                Copy ? valueOf(Copy->getRawSource()) : Datum(),
                valueOf(Fill->getLength()).number());
    return {};
  }
  if (Value *Converted = convertedAddress(Call))
    if (Datum Address = valueOf(Converted); Address.Var)
      return resize(Address, *Call.getType());
  Barriers += (Effects & Waits) != 0;
  Ended |= Effects & Exits;
  return evaluate(Call);
}

Fixed Interpreter::Run::lane() const {
  uint64_t Linear = 0;
  for (unsigned D : {2, 1, 0}) {
    if (!T.ThreadIdx[D] || (Linear && !T.BlockDim[D]))
      return std::nullopt;
    Linear = Linear * T.BlockDim[D].value_or(0) + *T.ThreadIdx[D];
  }
  return Linear % 32;
}

std::optional<Datum>
Interpreter::Run::readRegister(const CallBase &Call) const {
  if (Call.arg_size())
    return std::nullopt;
  StringRef Name = Call.getCalledOperand()->getName();
  // Libraries read the lane through inline PTX.
  if (const auto *Asm = dyn_cast<InlineAsm>(Call.getCalledOperand());
      Asm && Asm->getAsmString().starts_with("mov.") &&
      Asm->getAsmString().rtrim("; \n").ends_with("%laneid") &&
      Asm->getAsmString().count(',') == 1)
    Name = "llvm.nvvm.read.ptx.sreg.laneid";
  if (!Name.consume_front("llvm.nvvm.read.ptx.sreg."))
    return std::nullopt;
  auto Read = [&](Fixed Value, unsigned Taints = 0) {
    return Value ? Datum::integer(*Call.getType(), *Value, Taints)
                 : Datum::unknown(*Call.getType(), Taints);
  };
  auto [Register, Axis] = Name.split('.');
  if (size_t D = StringRef("xyz").find(Axis); Axis.size() == 1 && D < 3) {
    if (Register == "tid")
      return Read(T.ThreadIdx[D], D ? FromThread | FromRow : FromThread);
    if (Register == "ntid")
      return Read(T.BlockDim[D]);
    if (Register == "ctaid")
      return Read(T.BlockIdx[D], FromBlock | Grows);
    if (Register == "nctaid")
      return Read(T.GridDim[D], T.GuessedGrid ? Guessed : 0U);
  }
  if (Name == "laneid")
    return Read(lane(), FromThread);
  return Read(Name == "warpsize" ? Fixed(32) : std::nullopt);
}

bool Interpreter::Run::isWatched(const Datum &Pointer) {
  const AllocaInst *Slot = Memory.slotOf(Pointer);
  return Pointer.Var || (Slot && Watcher.watches(*Slot));
}

void Interpreter::Run::noteProgress(const Touch &Seen) {
  int64_t Offset = Seen.Address.offset().value_or(0);
  auto [It, New] = Extents.try_emplace(&Seen.What, Offset, Offset);
  auto &[Least, Greatest] = It->second;
  if (New || Offset < Least || Offset > Greatest)
    LastProgress = Result.Steps;
  Least = std::min(Least, Offset);
  Greatest = std::max(Greatest, Offset);
}

void Interpreter::Run::observe(Instruction &I) {
  auto [It, New] = Shared.Accesses.try_emplace(&I);
  if (New)
    It->second = accessesOf(I);
  auto ValueOf = [&](Value *V) { return valueOf(V); };
  auto Holds = [&](const Guard &G) {
    Datum A = valueOf(G.Operand), B = valueOf(G.Against);
    std::optional<bool> Known =
        ICmpInst::compare(A.Bits, B.Bits, CmpInst::Predicate(G.Predicate));
    // Threads on either side of a predicate take different paths.
    Result.Path = Result.Path * 31 + Known.value_or(false);
    Result.Taints |= A.Taints;
    return !A.isAddress() && !B.isAddress() && Known.value_or(false) &&
           !(T.ImaginaryBlock && (A.Taints & FromBlock));
  };
  for (const Access &A : It->second) {
    if (isTogether() && A.Kind != AccessKind::Read &&
        (!A.Unknown.empty() || !A.Guards.empty() ||
         (A.Count && !valueOf(A.Count).number())))
      Watcher.clobber(A.Address ? valueOf(A.Address).Var : nullptr);
    if (!A.Address || !all_of(A.Guards, Holds) || lane().value_or(0) >= A.Lanes)
      continue;
    Datum Address = valueOf(A.Address);
    uint64_t Count = A.Count ? valueOf(A.Count).number().value_or(0) : 0;
    uint64_t Bytes = SaturatingMultiplyAdd(Count, A.Scale, A.Bytes);
    if (!Bytes || !isWatched(Address))
      continue;
    Address.Bits = Address.Bits.sextOrTrunc(64);
    if (A.Displacement)
      Address.Bits = KnownBits::add(
          Address.Bits, KnownBits::makeConstant(APInt(64, A.Displacement)));
    Result.Taints |= Address.Taints;
    Touch Seen{A,        Address, Bytes,  Memory.slotOf(Address),
               Barriers, Calls,   ValueOf};
    if (!isTogether())
      noteProgress(Seen);
    ++Events;
    Watcher.touch(Seen);
  }
}
