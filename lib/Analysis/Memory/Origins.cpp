//===- Origins.cpp - Which variable an address came from ------------------===//

#include "smemguard/Analysis/Memory/Origins.h"
#include "smemguard/Support/Target.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace smemguard;

/// A value that may be in more variables than this counts as unknown.
static constexpr unsigned MaxVariables = 64;

bool Origin::add(const Origin &O) {
  unsigned OldFlags = Flags, OldSize = Variables.size();
  bool Recurs = O.ThroughRecursion && !std::exchange(ThroughRecursion, true);
  Flags |= O.Flags;
  for (unsigned Id : O.Variables) {
    auto *At = lower_bound(Variables, Id);
    if (At != Variables.end() && *At == Id)
      continue;
    if (Variables.size() < MaxVariables)
      Variables.insert(At, Id);
    else
      Flags |= Unknown;
  }
  return Recurs || Flags != OldFlags || Variables.size() != OldSize;
}

static Origin only(unsigned Flags) { return {{}, Flags}; }

static bool hasAddressMember(const Type *Ty) {
  return Ty->isAggregateType() && any_of(Ty->subtypes(), [](const Type *Part) {
           return canHoldAddress(Part) || hasAddressMember(Part);
         });
}

bool Origins::isTracked(const Type *Ty) const {
  return canHoldAddress(Ty) ||
         (Into == Depth::AllObjects && hasAddressMember(Ty));
}

/// Drops from \p O what a value of type \p Ty cannot be.
static Origin fitTo(const Type *Ty, Origin O) {
  if (Ty->isAggregateType())
    return O;
  if (!canHoldAddress(Ty))
    return only(Origin::Other);
  if (O.Object && (!Ty->isPointerTy() ||
                   !is_contained<unsigned>({NVPTXAS::ADDRESS_SPACE_GENERIC,
                                            NVPTXAS::ADDRESS_SPACE_LOCAL},
                                           Ty->getPointerAddressSpace())))
    O = {O.Variables, O.Flags | Origin::Other};
  if (!Ty->isPointerTy()) {
    if (O.Flags & ~Origin::Mixed)
      O.Flags = (O.Flags & Origin::Mixed) | Origin::Other;
    return O;
  }
  switch (Ty->getPointerAddressSpace()) {
  case NVPTXAS::ADDRESS_SPACE_GENERIC:
    if (O.Flags & Origin::Mixed)
      O.Flags = Origin::Unknown | Origin::Other;
    return O;
  case NVPTXAS::ADDRESS_SPACE_SHARED:
  case NVPTXAS::ADDRESS_SPACE_SHARED_CLUSTER:
    O.Flags = O.Flags ? unsigned(Origin::Unknown) : 0;
    return O;
  case NVPTXAS::ADDRESS_SPACE_LOCAL:
    // Only the stack is there, so what is not a known object is an unknown one.
    return {{}, O.Flags ? unsigned(Origin::Hidden) : 0, O.Object, O.Offset};
  default:
    return only(Origin::Other);
  }
}

Function *Origins::followedCallee(const CallBase &Call) {
  Function *F = Call.getCalledFunction();
  return F && isa<CallInst>(Call) && !Call.isMustTailCall() &&
                 !F->isDeclaration() && !F->isInterposable() &&
                 !F->isVarArg() && !isKernel(*F)
             ? F
             : nullptr;
}

bool Origins::hasUnseenCallers(const Function &F) {
  return !F.hasLocalLinkage() || any_of(F.uses(), [](const Use &U) {
    auto *Call = dyn_cast<CallBase>(U.getUser());
    return !Call || !Call->isCallee(&U) || !followedCallee(*Call);
  });
}

Origin Origins::of(const Value *V) const {
  if (const SharedVariable *Var = Vars.lookup(V))
    return {{Var->Id}};
  if (isa<UndefValue>(V))
    return {};
  if (isa<Instruction, Argument>(V) && isTracked(V->getType()))
    return Known.lookup(V);
  if (auto *Expr = dyn_cast<ConstantExpr>(V))
    return fitTo(V->getType(), convert(const_cast<ConstantExpr &>(*Expr)));
  return fitTo(V->getType(), only(Origin::Other));
}

bool Origins::namesVariable(const Value *V) const {
  return V->getType()->isAggregateType() ? Memory.holdsVariable(of(V))
                                         : !of(V).Variables.empty();
}

void Origins::replace(const Value &Old, const Value &New) {
  if (auto It = Known.find(&Old); It != Known.end()) {
    Origin O = std::move(It->second);
    Known.erase(It);
    Known[&New] = std::move(O);
  }
  if (const auto *F = dyn_cast<Function>(&Old))
    for (auto *Set : {&Open, &Recursive})
      if (Set->erase(F))
        Set->insert(cast<Function>(&New));
}

Origin Origins::ofAddress(const Value *V, AddressForm Form,
                          const Instruction &At) const {
  Origin O = of(V);
  if (std::exchange(O.Object, 0))
    O.Flags |= Origin::Other;
  if (!O.Flags && (!O.empty() || Form == AddressForm::Generic))
    return O;
  if (Form != AddressForm::Generic) {
    O.Flags = Origin::Unknown;
    return O;
  }
  bool Hidden = (O.Flags & Origin::Hidden) || !V->getType()->isPointerTy();
  bool Unknown = (O.Flags & (Origin::Unknown | Origin::Mixed)) ||
                 (Hidden && Open.contains(At.getFunction()));
  O.Flags = Origin::Other | (Unknown ? unsigned(Origin::Unknown) : 0);
  return O;
}

/// Whether `address & Mask` keeps the bits that tell variables apart, as it
/// does to align an address or to clear its block's rank.
static bool keepsHighBits(const Value *Mask) {
  auto *C = dyn_cast<ConstantInt>(Mask);
  return !C || (C->getValue().trunc(32) | 0xFF00FFFF).isAllOnes();
}

Value *Origins::carrier(User &U) const {
  auto IsAddress = [&](unsigned I) {
    return of(U.getOperand(I)).isAddressLike();
  };
  switch (Operator::getOpcode(&U)) {
  case Instruction::GetElementPtr:
    return any_of(seq(1U, U.getNumOperands()), IsAddress) ? nullptr
                                                          : U.getOperand(0);
  case Instruction::AddrSpaceCast:
  case Instruction::BitCast:
  case Instruction::Freeze:
  case Instruction::IntToPtr:
  case Instruction::PtrToAddr:
  case Instruction::PtrToInt:
  case Instruction::SExt:
  case Instruction::Trunc:
  case Instruction::ZExt:
    return U.getOperand(0);
  case Instruction::And:
    if (!keepsHighBits(U.getOperand(0)) || !keepsHighBits(U.getOperand(1)))
      return nullptr;
    [[fallthrough]];
  case Instruction::Add:
  case Instruction::Mul:
  case Instruction::Or:
  case Instruction::Xor:
    if (IsAddress(1) && !IsAddress(0))
      return U.getOperand(1);
    [[fallthrough]];
  case Instruction::AShr:
  case Instruction::LShr:
  case Instruction::SDiv:
  case Instruction::Shl:
  case Instruction::Sub:
  case Instruction::UDiv:
    return IsAddress(0) && !IsAddress(1) ? U.getOperand(0) : nullptr;
  case Instruction::Call:
    if (auto *Call = dyn_cast<IntrinsicInst>(&U);
        Call && is_contained({Intrinsic::ptrmask, Intrinsic::ptr_annotation,
                              Intrinsic::launder_invariant_group},
                             Call->getIntrinsicID()))
      return Call->getArgOperand(0);
    return convertedAddress(cast<Instruction>(U));
  default:
    return nullptr;
  }
}

/// For a binary operator with no carrier.
Origin Origins::transferArithmetic(User &U) const {
  unsigned Opcode = Operator::getOpcode(&U);
  Origin L = of(U.getOperand(0)), R = of(U.getOperand(1));
  // Wait for an operand that has no origin yet: it may be an address.
  if (L.empty() || R.empty())
    return {};
  bool FewBits =
      Opcode == Instruction::URem || Opcode == Instruction::SRem ||
      (Opcode == Instruction::And && isa<ConstantInt>(U.getOperand(1)));
  bool Distance = (Opcode == Instruction::Sub || Opcode == Instruction::Xor) &&
                  L.isOneVariable() && R.isOneVariable() &&
                  L.Variables == R.Variables;
  return only(FewBits || Distance || (!L.isAddressLike() && !R.isAddressLike())
                  ? Origin::Other
                  : Origin::Mixed);
}

/// For what touches no memory and merges no paths.
Origin Origins::convert(User &U) const {
  unsigned Opcode = Operator::getOpcode(&U);
  if (Value *From = carrier(U)) {
    // The cast of a null shared pointer is null.
    if (isa<ConstantPointerNull>(From))
      return only(Origin::Other);
    Origin O = of(From);
    if (!From->getType()->isPointerTy() && O.Flags)
      O.Flags |= Origin::Hidden;
    if (auto *GEP = dyn_cast<GetElementPtrInst>(&U); GEP && O.Offset) {
      const DataLayout &DL = GEP->getDataLayout();
      APInt Step(DL.getIndexTypeSizeInBits(GEP->getType()), 0);
      if (GEP->accumulateConstantOffset(DL, Step) && Step.isSignedIntN(32))
        *O.Offset += Step.getSExtValue();
      else
        O.Offset.reset();
    } else if (isa<CallBase>(U)) {
      O.Offset.reset();
    }
    return O;
  }
  if (Opcode == Instruction::GetElementPtr)
    return only(Origin::Mixed);
  if (Instruction::isBinaryOp(Opcode))
    return transferArithmetic(U);
  if (isa<MinMaxIntrinsic>(U) && any_of(U.operand_values(), [&](Value *Arg) {
        return of(Arg).isAddressLike();
      }))
    return only(Origin::Mixed);
  return only(Origin::Hidden);
}

/// Whether nothing but loads, stores and fills touch \p Slot.
static bool staysLocal(const AllocaInst &Slot) {
  SmallVector<const Value *> Pointers{&Slot};
  for (unsigned I = 0; I != Pointers.size(); ++I)
    for (const Use &U : Pointers[I]->uses()) {
      auto *By = cast<Instruction>(U.getUser());
      if (isa<GetElementPtrInst, AddrSpaceCastInst>(By) && By != Pointers[I])
        Pointers.push_back(By);
      else if (!isa<LoadInst>(By) && !By->isLifetimeStartOrEnd() &&
               !(isa<MemIntrinsic>(By) && U.getOperandNo() == 0) &&
               !(isa<StoreInst>(By) &&
                 U.getOperandNo() == StoreInst::getPointerOperandIndex()))
        return false;
    }
  return true;
}

static uint64_t sizeOf(Type *Ty, const Instruction &In) {
  return In.getDataLayout().getTypeStoreSize(Ty).getKnownMinValue();
}

/// The member of \p Whole that \p I, an insertvalue or extractvalue, names.
template <typename T> static Origin memberOf(Origin Whole, const T &I) {
  Type *Word = Type::getInt32Ty(I.getContext());
  SmallVector<Value *, 4> Path{ConstantInt::get(Word, 0)};
  for (unsigned Index : I.indices())
    Path.push_back(ConstantInt::get(Word, Index));
  if (Whole.Offset)
    *Whole.Offset += I.getDataLayout().getIndexedOffsetInType(
        I.getAggregateOperand()->getType(), Path);
  return Whole;
}

Origin Origins::readAt(const Origin &Place, Instruction &Reader) {
  if (!Reader.getType()->isAggregateType() || !isTracked(Reader.getType()))
    return Memory.read(Place, Reader);
  Origin Copy = Memory.startOf(Reader);
  Memory.copy(Copy, Place, sizeOf(Reader.getType(), Reader), Reader);
  return Copy;
}

void Origins::writeAt(const Origin &Place, Value &Stored, Instruction &Writer) {
  if (Stored.getType()->isAggregateType())
    Memory.copy(Place, of(&Stored), sizeOf(Stored.getType(), Writer), Writer);
  else
    Memory.write(Place, Stored, of(&Stored), Writer.getDataLayout());
}

/// The origin of the result of \p I.
Origin Origins::transfer(Instruction &I) {
  if (auto *Slot = dyn_cast<AllocaInst>(&I)) {
    if (Into == Depth::LocalSlots && !staysLocal(*Slot))
      return only(Origin::Other);
    Origin Start = Memory.startOf(I);
    // To carry bounds in it would make each frame of a recursion larger.
    if (!Slot->isStaticAlloca() || isRecursive(*I.getFunction()))
      Memory.escape(Start);
    return Start;
  }
  if (isa<PHINode, SelectInst>(I)) {
    Origin O;
    for (Value *In : drop_begin(I.operand_values(), isa<SelectInst>(I)))
      Memory.join(O, of(In));
    return O;
  }
  if (auto *Load = dyn_cast<LoadInst>(&I))
    return readAt(of(Load->getPointerOperand()), I);
  if (auto *Part = dyn_cast<ExtractValueInst>(&I))
    return readAt(memberOf(of(Part->getAggregateOperand()), *Part), I);
  if (auto *Insert = dyn_cast<InsertValueInst>(&I);
      Insert && isTracked(I.getType())) {
    Origin Whole = Memory.startOf(I);
    Memory.join(Whole, of(Insert->getAggregateOperand()));
    writeAt(memberOf(Whole, *Insert), *Insert->getInsertedValueOperand(), I);
    return Whole;
  }
  if (auto *Call = dyn_cast<CallBase>(&I); Call && !carrier(I)) {
    visitCall(*Call);
    if (Function *Callee = followedCallee(*Call))
      return Results.lookup(Callee);
  } else if (auto *Store = dyn_cast<StoreInst>(&I)) {
    writeAt(of(Store->getPointerOperand()), *Store->getValueOperand(), I);
  } else if (!isa<CmpInst, ReturnInst>(I)) {
    for (Value *Operand : I.operand_values())
      if (Operand != carrier(I))
        Memory.escape(of(Operand));
  }
  return convert(I);
}

void Origins::visitCall(CallBase &Call) {
  if (auto *Fill = dyn_cast<MemIntrinsic>(&Call)) {
    auto *Length = dyn_cast<ConstantInt>(Fill->getLength());
    auto *Copy = dyn_cast<MemTransferInst>(Fill);
    return Memory.copy(of(Fill->getRawDest()),
                       Copy ? of(Copy->getRawSource()) : only(Origin::Other),
                       Length ? Objects::Length(Length->getLimitedValue())
                              : std::nullopt,
                       Call);
  }
  if (Call.isLifetimeStartOrEnd() || Call.isDroppable())
    return;
  Function *Callee = followedCallee(Call);
  for (auto [N, Actual] : enumerate(Call.args()))
    if (!Callee)
      Memory.escape(of(Actual));
    else if (Argument &Arg = *Callee->getArg(N); Arg.hasByValAttr())
      Memory.copy(of(&Arg), of(Actual), sizeOf(Arg.getParamByValType(), Call),
                  Call);
    else
      widen(Arg, of(Actual));
}

void Origins::widen(Value &V, Origin O) {
  Type *Ty = V.getType();
  Origin Fitted = fitTo(Ty, O);
  auto *Arg = dyn_cast<Argument>(&V);
  auto *Call = dyn_cast<CallBase>(&V);
  Function *Across = Arg    ? Arg->getParent()
                     : Call ? followedCallee(*Call)
                            : nullptr;
  // Each frame of a recursion can afford one word for an address, and none for
  // the members of an aggregate.
  bool Packed = Across && isRecursive(*Across);
  if (Packed) {
    Origin All = Known.lookup(&V);
    All.add(Fitted);
    Fitted.ThroughRecursion = !All.Variables.empty();
    if (Fitted.ThroughRecursion && !All.isOneVariable() &&
        All.Variables.back() >= MaxIdInRecursion)
      Fitted.Flags |= Origin::Unknown;
  }
  if (!isTracked(Ty) || !Fitted.Object || (Packed && Ty->isAggregateType()))
    Memory.escape(O);
  if (isTracked(Ty) && Memory.join(Known[&V], Fitted))
    for (User *U : V.users())
      Work.insert(cast<Instruction>(U));
}

void Origins::visit(Instruction &I) {
  widen(I, transfer(I));
  if (auto *Return = dyn_cast<ReturnInst>(&I);
      Return && Return->getReturnValue()) {
    Function *F = I.getFunction();
    Origin O = of(Return->getReturnValue());
    if (O.Object && hasUnseenCallers(*F))
      Memory.escape(O);
    if (Memory.join(Results[F], O))
      for (User *U : F->users())
        if (auto *Call = dyn_cast<CallBase>(U))
          Work.insert(Call);
  }
  Memory.settle();
}

void Origins::seedArguments(Function &F) {
  bool Unseen = isKernel(F) || hasUnseenCallers(F);
  for (Argument &Arg : F.args()) {
    // A grid constant is the one copy that is not on the stack.
    if (Arg.hasByValAttr() && Into == Depth::AllObjects &&
        !Arg.hasAttribute("nvvm.grid_constant")) {
      Origin Start = Memory.startOf(Arg);
      widen(Arg, Start);
      if (Unseen)
        Memory.copy(Start, only(Origin::Other), std::nullopt,
                    F.front().front());
      if (isRecursive(F) || (Unseen && !isKernel(F)))
        Memory.escape(Start);
    } else if (isKernel(F) || Arg.hasByValAttr()) {
      widen(Arg, only(Origin::Other));
    } else if (Unseen) {
      widen(Arg, only(Origin::Unknown | Origin::Other));
    }
  }
}

Origins::Origins(Module &M, const SharedVariables &Vars,
                 const Reachability &Graph, Depth Into)
    : Vars(Vars), Into(Into) {
  if (Into == Depth::AllObjects)
    Recursive = recursiveFunctions(M);
  for (Function &F : M)
    if (!F.isDeclaration())
      seedArguments(F);

  // Arithmetic is not monotone (one address plus a number is an address, but
  // not if the number turns out to be an address too), so operands go first.
  DenseMap<const Instruction *, unsigned> Order;
  Work.clear();
  for (Function &F : M)
    if (!F.isDeclaration())
      for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
        for (Instruction &I : *Block) {
          Order.try_emplace(&I, Order.size());
          Work.insert(&I);
        }
  while (!Work.empty()) {
    SmallVector<Instruction *, 0> Round = Work.takeVector();
    erase_if(Round, [&](Instruction *I) { return !Order.contains(I); });
    sort(Round, [&](auto *A, auto *B) { return Order[A] < Order[B]; });
    for (Instruction *I : Round)
      visit(*I);
  }
  findOpenFunctions(M, Graph);
}
