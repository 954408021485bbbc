//===- Origins.cpp - Which variable an address came from ------------------===//

#include "smemguard/Analysis/Origins.h"
#include "smemguard/Analysis/Reachability.h"
#include "smemguard/Support/Target.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace smemguard;

/// A value that may be in more variables than this counts as lost.
static constexpr unsigned MaxVariables = 64;

bool Origin::add(const Origin &O) {
  unsigned OldFlags = Flags, OldSize = Variables.size();
  Flags |= O.Flags;
  for (unsigned Id : O.Variables) {
    auto *At = lower_bound(Variables, Id);
    if (At != Variables.end() && *At == Id)
      continue;
    if (Variables.size() < MaxVariables)
      Variables.insert(At, Id);
    else
      Flags |= Lost;
  }
  return Flags != OldFlags || Variables.size() != OldSize;
}

static Origin only(unsigned Flags) { return {{}, Flags}; }

static bool canHoldAddress(const Type *Ty) {
  return Ty->isPointerTy() || Ty->isIntegerTy(32) || Ty->isIntegerTy(64);
}

/// Whether an integer of this origin has anything of an address in it.
static bool isAddressLike(const Origin &O) {
  return !O.Variables.empty() || (O.Flags & Origin::Mixed);
}

/// Drops from \p O what a value of type \p Ty cannot be.
static Origin fitTo(const Type *Ty, Origin O) {
  if (!canHoldAddress(Ty))
    return only(Origin::Other);
  if (!Ty->isPointerTy()) {
    if (O.Flags & ~Origin::Mixed)
      O.Flags = (O.Flags & Origin::Mixed) | Origin::Other;
    return O;
  }
  switch (Ty->getPointerAddressSpace()) {
  case NVPTXAS::ADDRESS_SPACE_GENERIC:
    if (O.Flags & Origin::Mixed)
      O.Flags = Origin::Lost | Origin::Other;
    return O;
  case NVPTXAS::ADDRESS_SPACE_SHARED:
  case NVPTXAS::ADDRESS_SPACE_SHARED_CLUSTER:
    O.Flags = O.Flags ? unsigned(Origin::Lost) : 0;
    return O;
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
  if (isa<Instruction, Argument>(V) && canHoldAddress(V->getType()))
    return Known.lookup(V);
  if (auto *Expr = dyn_cast<ConstantExpr>(V))
    return fitTo(V->getType(), transfer(const_cast<ConstantExpr &>(*Expr)));
  return fitTo(V->getType(), only(Origin::Other));
}

Origin Origins::ofAddress(const Value *V, AddressForm Form,
                          const Instruction &At) const {
  Origin O = of(V);
  if (!O.Flags && (!O.empty() || Form == AddressForm::Generic))
    return O;
  if (Form != AddressForm::Generic) {
    O.Flags = Origin::Lost;
    return O;
  }
  bool Hidden = (O.Flags & Origin::Hidden) || !V->getType()->isPointerTy();
  bool Lost = (O.Flags & (Origin::Lost | Origin::Mixed)) ||
              (Hidden && Open.contains(At.getFunction()));
  O.Flags = Origin::Other | (Lost ? unsigned(Origin::Lost) : 0);
  return O;
}

/// Whether `address & Mask` keeps the bits that tell variables and blocks
/// apart, as aligning does, rather than picking a few bits out.
static bool keepsHighBits(const Value *Mask) {
  auto *C = dyn_cast<ConstantInt>(Mask);
  return !C || (C->getValue().trunc(32) | 0xFFFF).isAllOnes();
}

Value *Origins::carrier(User &U) const {
  auto IsAddress = [&](unsigned I) {
    return isAddressLike(of(U.getOperand(I)));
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
  return only(FewBits || Distance || (!isAddressLike(L) && !isAddressLike(R))
                  ? Origin::Other
                  : Origin::Mixed);
}

Origin Origins::transfer(User &U) const {
  unsigned Opcode = Operator::getOpcode(&U);
  if (Value *From = carrier(U)) {
    Origin O = of(From);
    if (!From->getType()->isPointerTy() && O.Flags)
      O.Flags |= Origin::Hidden;
    // The cast of a null shared pointer is null.
    return isa<ConstantPointerNull>(From) ? only(Origin::Other) : O;
  }
  if (Opcode == Instruction::GetElementPtr)
    return only(Origin::Mixed);
  if (Instruction::isBinaryOp(Opcode))
    return transferArithmetic(U);
  if (isa<PHINode, SelectInst>(U)) {
    Origin O;
    for (Value *In : drop_begin(U.operand_values(), isa<SelectInst>(U)))
      O.add(of(In));
    return O;
  }
  if (auto *Load = dyn_cast<LoadInst>(&U))
    if (AllocaInst *Slot = slotOf(Load->getPointerOperand())) {
      const Contents &Held = SlotContents.find(Slot)->second;
      Origin O = Held.Integers;
      if (U.getType()->isPointerTy()) {
        if (O.Flags)
          O.Flags |= Origin::Hidden;
        O.add(Held.Pointers);
      }
      return O;
    }
  if (auto *Call = dyn_cast<CallBase>(&U)) {
    if (Function *Callee = followedCallee(*Call))
      return Results.lookup(Callee);
    if (isa<MinMaxIntrinsic>(Call) && any_of(Call->args(), [&](Value *Arg) {
          return isAddressLike(of(Arg));
        }))
      return only(Origin::Mixed);
  }
  return only(isa<AllocaInst>(U) ? Origin::Other : Origin::Hidden);
}

void Origins::findSlot(AllocaInst &Slot) {
  SmallVector<Value *> Pointers{&Slot};
  Contents Held;
  for (unsigned I = 0; I != Pointers.size(); ++I)
    for (Use &U : Pointers[I]->uses()) {
      auto *By = cast<Instruction>(U.getUser());
      if (isa<GetElementPtrInst, AddrSpaceCastInst>(By) &&
          By->getType()->isPointerTy() &&
          is_contained({By->getOperand(0)}, U) && By != Pointers[I]) {
        Pointers.push_back(By);
      } else if (isa<LoadInst>(By)) {
        Held.Loads.push_back(By);
      } else if (isa<MemIntrinsic>(By) && U.getOperandNo() == 0) {
        Held.Integers.Flags = Origin::Other;
      } else if (!By->isLifetimeStartOrEnd() &&
                 !(isa<StoreInst>(By) &&
                   U.getOperandNo() == StoreInst::getPointerOperandIndex())) {
        return;
      }
    }
  for (Value *Pointer : Pointers)
    Slots[Pointer] = &Slot;
  SlotContents[&Slot] = std::move(Held);
}

void Origins::widen(Value &V, Origin O) {
  if (canHoldAddress(V.getType()) &&
      Known[&V].add(fitTo(V.getType(), std::move(O))))
    for (User *U : V.users())
      Work.insert(cast<Instruction>(U));
}

void Origins::visit(Instruction &I) {
  if (canHoldAddress(I.getType()))
    widen(I, transfer(I));

  if (auto *Store = dyn_cast<StoreInst>(&I)) {
    if (AllocaInst *Slot = slotOf(Store->getPointerOperand())) {
      Contents &Held = SlotContents[Slot];
      Value *V = Store->getValueOperand();
      if ((V->getType()->isPointerTy() ? Held.Pointers : Held.Integers)
              .add(of(V)))
        Work.insert_range(Held.Loads);
    }
  } else if (auto *Return = dyn_cast<ReturnInst>(&I)) {
    Function *F = I.getFunction();
    if (Value *V = Return->getReturnValue(); V && Results[F].add(of(V)))
      for (User *U : F->users())
        if (auto *Call = dyn_cast<CallBase>(U))
          Work.insert(Call);
  } else if (auto *Call = dyn_cast<CallBase>(&I)) {
    if (Function *Callee = followedCallee(*Call))
      for (Argument &Arg : Callee->args())
        if (!Arg.hasByValAttr())
          widen(Arg, of(Call->getArgOperand(Arg.getArgNo())));
  }
}

/// Whether \p I may put a shared address where this analysis cannot follow.
bool Origins::letsAddressEscape(Instruction &I) const {
  auto IsShared = [&](const Value *V) {
    Origin O = of(V);
    return isAddressLike(O) || (O.Flags & Origin::Lost) ||
           (isa<ConstantAggregate>(V) && cast<Constant>(V)->needsRelocation());
  };
  if (auto *Store = dyn_cast<StoreInst>(&I))
    return IsShared(Store->getValueOperand()) &&
           (!slotOf(Store->getPointerOperand()) ||
            !canHoldAddress(Store->getValueOperand()->getType()));
  if (auto *Load = dyn_cast<LoadInst>(&I)) {
    // The bits of a pointer, read back as something else.
    AllocaInst *Slot = slotOf(Load->getPointerOperand());
    if (!Slot || I.getType()->isPointerTy())
      return false;
    const Contents &Held = SlotContents.find(Slot)->second;
    return isAddressLike(Held.Pointers) ||
           (isAddressLike(Held.Integers) && !canHoldAddress(I.getType()));
  }
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I))
    return any_of(drop_begin(I.operand_values()), IsShared);
  if (auto *Call = dyn_cast<CallBase>(&I)) {
    if (followedCallee(*Call) || carrier(I))
      return false;
    // Another unit may hand out addresses of its own variables.
    Function *Callee = Call->getCalledFunction();
    if (!Call->isInlineAsm() && !isa<IntrinsicInst>(Call))
      return !Callee || !(Callee->onlyAccessesInaccessibleMemOrArgMem() ||
                          isSystemCall(*Callee));
    SmallVector<Access, 2> Accesses = accessesOf(I);
    return any_of(Call->args(), [&](Value *Arg) {
      return IsShared(Arg) && !I.getType()->isIntegerTy(1) &&
             none_of(Accesses, [&](Access &A) { return A.Address == Arg; });
    });
  }
  if (isa<CmpInst, BinaryOperator>(I) || IsShared(&I))
    return false;
  if (isa<ReturnInst>(I))
    return I.getNumOperands() && isa<ConstantAggregate>(I.getOperand(0)) &&
           IsShared(I.getOperand(0));
  return any_of(I.operand_values(), IsShared);
}

static bool isInInitializer(const Constant &C) {
  return any_of(C.users(), [](const User *U) {
    if (auto *GV = dyn_cast<GlobalVariable>(U))
      return !GV->getName().starts_with("llvm.");
    return isa<Constant>(U) && isInInitializer(*cast<Constant>(U));
  });
}

void Origins::findOpenFunctions(Module &M) {
  bool AllOpen =
      any_of(Vars, [](auto &V) { return isInInitializer(*V.Global); });
  DenseSet<const Function *> Escaping;
  for (Function &F : M)
    if (any_of(instructions(F), [&](auto &I) { return letsAddressEscape(I); }))
      Escaping.insert(&F);

  Reachability Graph(M, Vars);
  for (Function &F : M) {
    if (F.isDeclaration() || Open.contains(&F) ||
        !(isKernel(F) || hasUnseenCallers(F)))
      continue;
    Reach R = Graph.from(F);
    if (AllOpen || !isKernel(F) ||
        any_of(R.Functions, [&](Function *G) { return Escaping.contains(G); }))
      Open.insert_range(R.Functions);
  }
}

Origins::Origins(Module &M, const SharedVariables &Vars) : Vars(Vars) {
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    bool Unseen = hasUnseenCallers(F);
    for (Argument &Arg : F.args())
      if (isKernel(F) || Arg.hasByValAttr())
        widen(Arg, only(Origin::Other));
      else if (Unseen)
        widen(Arg, only(Origin::Lost | Origin::Other));
    for (Instruction &I : F.getEntryBlock())
      if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && Slot->isStaticAlloca())
        findSlot(*Slot);
  }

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
  findOpenFunctions(M);
}
