//===- Control.cpp - Where an interpreted thread goes next ----------------===//

#include "Run.h"
#include "smemguard/Support/Target.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

/// Of calls and of arms within arms; both recurse here.
static constexpr unsigned MaxDepth = 24;
/// Loops are left once they have run for this many steps without any access
/// reaching a new extreme, which keeps the budget for the code after them.
static constexpr uint64_t Patience = 1500;

Outcome Interpreter::run(Function &F, const Thread &T, Observer &Watcher,
                         uint64_t MaxSteps) {
  auto OnLoss = [&](const AllocaInst &Slot) { Watcher.loseSight(Slot); };
  return Run(*this, F.getDataLayout(), T, Watcher, MaxSteps, Stack(OnLoss))
      .start(F);
}

Outcome Interpreter::Run::start(Function &F) {
  Frame Entry;
  if (isTogether() && isKernel(F))
    for (Argument &Parameter : F.args())
      if (Parameter.getType()->isPointerTy())
        Entry.Values[&Parameter] = Datum::unknown(*Parameter.getType(), Global);
  for (const Given &G : T.More) {
    if (G.Number >= F.arg_size())
      continue;
    Argument *Parameter = F.getArg(G.Number);
    IntegerType *Ty = IntegerType::get(F.getContext(), G.Bits);
    Datum Value = Datum::integer(*Ty, G.Value, G.IsGuess ? Guessed : 0U);
    if (Parameter->getType()->isIntegerTy()) {
      Entry.Values[Parameter] = resize(Value, *Parameter->getType(), true);
    } else if (Parameter->hasByValAttr()) {
      Datum &Copy = Entry.Values[Parameter];
      if (!Copy.Object)
        Copy = Memory.allocate(nullptr);
      Datum Member = Copy;
      Member.Bits = KnownBits::makeConstant(APInt(64, G.Offset));
      Memory.store(Member, Value, *Ty, DL);
    }
  }
  if (T.Arguments.size() == F.arg_size())
    for (auto [Parameter, Value] : zip(F.args(), T.Arguments))
      if (Value && Parameter.getType()->isIntegerTy())
        Entry.Values[&Parameter] = Datum::integer(*Parameter.getType(), *Value);
  Top = &Entry;
  runUntil({nullptr, &F.getEntryBlock()}, nullptr);
  Top = nullptr;
  return Result;
}

Datum Interpreter::Run::call(CallBase &Call, Function &Callee) {
  Frame Inner;
  Inner.Returned = Datum::unknown(*Call.getType());
  if (Calls.size() == MaxDepth) {
    for (Value *Argument : Call.args())
      Memory.lose(valueOf(Argument));
    Ended |= Shared.Branches.mayExit(Call);
    Result.SkippedCode = true;
    meet(Meeting::Skipped, Call, Shared.Branches.effectsOf(Call));
    return Inner.Returned;
  }
  size_t Objects = Memory.size();
  for (Argument &Parameter : Callee.args()) {
    Datum Value = valueOf(Call.getArgOperand(Parameter.getArgNo()));
    if (Type *Copied = Parameter.getParamByValType()) {
      Datum Copy = Memory.allocate(nullptr);
      Memory.copy(Copy, Value, DL.getTypeAllocSize(Copied).getKnownMinValue());
      Value = Copy;
    }
    Inner.Values[&Parameter] = Value;
  }
  Frame *Outer = std::exchange(Top, &Inner);
  Calls.push_back(&Call);
  runUntil({nullptr, &Callee.getEntryBlock()}, nullptr);
  Calls.pop_back();
  Top = Outer;
  if (Inner.Returned.Object <= Objects)
    Memory.release(Objects);
  return Inner.Returned;
}

void Interpreter::Run::takePhis(Edge E) {
  SmallVector<Datum, 4> Incoming;
  for (PHINode &Phi : E.To->phis()) {
    Incoming.push_back(valueOf(Phi.getIncomingValueForBlock(E.From)));
    Incoming.back().Taints |= Varying;
  }
  for (auto [Phi, Value] : zip(E.To->phis(), Incoming))
    Top->Values[&Phi] = Value;
}

void Interpreter::Run::runUntil(Edge E, const BasicBlock *Stop) {
  while (E.To && E.To != Stop && !Ended) {
    if (E.From)
      takePhis(E);
    for (Instruction &I : make_range(E.To->getFirstNonPHIIt(), E.To->end())) {
      if (++Result.Steps > MaxSteps)
        Ended = Result.OutOfSteps = true;
      Ended |= Watcher.Done;
      if (Ended)
        return;
      if (I.isTerminator())
        break;
      Datum Value = execute(I);
      if (!I.use_empty())
        Top->Values[&I] = std::move(Value);
    }
    E = leave(*E.To);
  }
}

/// Of two arms, the one that is not a failing assert: a thread that took that
/// would end the kernel with an error of its own.
BasicBlock *Interpreter::Run::onlySurvivor(BasicBlock &BB) {
  auto Fails = [&](BasicBlock *Arm) {
    return isa<UnreachableInst>(Arm->getTerminator()) &&
           none_of(*Arm, [&](auto &I) { return Shared.Branches.mayExit(I); });
  };
  const Instruction *Branch = BB.getTerminator();
  if (Branch->getNumSuccessors() == 2)
    for (unsigned Arm : {0, 1})
      if (Fails(Branch->getSuccessor(Arm)))
        return Branch->getSuccessor(1 - Arm);
  return nullptr;
}

bool Interpreter::Run::hasLoopedEnough(BasicBlock &BB, bool GoesFirstWay) {
  auto [It, New] = Top->BranchesSeen.try_emplace(&BB);
  if (!isTogether())
    return !New && Result.Steps - LastProgress > Patience &&
           Shared.Branches.after(BB).HasLoop;
  Trips &Made = It->second;
  Made.Count = GoesFirstWay ? Made.Count + 1 : 0;
  if (Made.Count <= 1)
    Made.Since = Result.Steps;
  bool Long = Result.Steps - Made.Since > T.LoopSteps;
  if (Made.Count <= T.LoopTrips && !Long)
    return false;
  // All threads must leave a loop of barriers in the same trip.
  const Region &R = Shared.Branches.after(BB);
  bool Enough =
      R.HasLoop && (R.Effects & MeetsBlock ? Made.Count > T.LoopTrips : Long);
  if (Enough)
    Made.Count = 0;
  return Enough;
}

Interpreter::Run::Edge Interpreter::Run::leave(BasicBlock &BB) {
  Instruction *Last = BB.getTerminator();
  if (auto *Return = dyn_cast<ReturnInst>(Last)) {
    if (Value *Returned = Return->getReturnValue())
      Top->Returned = valueOf(Returned);
    return {};
  }
  if (!isa<BranchInst, SwitchInst>(Last)) {
    Ended = true;
    return {};
  }
  if (BasicBlock *Only = BB.getSingleSuccessor())
    return {&BB, Only};

  auto *Switch = dyn_cast<SwitchInst>(Last);
  Datum Test = valueOf(Switch ? Switch->getCondition()
                              : cast<BranchInst>(Last)->getCondition());
  Result.Taints |= Test.Taints;
  if (Switch && (Test.Taints & (Guessed | FromThread)) == Guessed)
    Test.Bits.resetAll();
  if (Test.number() && !hasLoopedEnough(BB, *Test.number())) {
    BasicBlock *Next = Switch ? Switch
                                    ->findCaseValue(ConstantInt::get(
                                        BB.getContext(), Test.Bits.One))
                                    ->getCaseSuccessor()
                              : Last->getSuccessor(*Test.number() ? 0 : 1);
    Result.Path = Result.Path * 31 + Next->getNumber();
    return {&BB, Next};
  }

  if (BasicBlock *Next = onlySurvivor(BB);
      Next && !(T.ImaginaryBlock && (Test.Taints & FromBlock)))
    return {&BB, Next};
  const Region &R = Shared.Branches.after(BB);
  if (isTogether()) {
    // Such a test may leave one thread to go on alone.
    auto *Cmp = dyn_cast<ICmpInst>(Last->getOperand(0));
    if (!Test.number() &&
        !(Cmp && Cmp->isEquality() && (Test.Taints & FromThread)))
      visitTogether(BB, R);
    noteSkipped(BB, R);
  }
  skip(R, !Test.number() && visitArms(BB, R, Test));
  Ended |= (R.Effects & Exits) || (!R.Join && T.ImaginaryBlock);
  return {nullptr, R.Join};
}

/// Returns whether that showed all that the region may do.
bool Interpreter::Run::visitArms(BasicBlock &BB, const Region &R,
                                 const Datum &Test) {
  if (T.Undecided == Arms::Skip || isTogether() || ArmDepth == MaxDepth ||
      (T.Undecided == Arms::Likely && !R.HasLoop &&
       !(Test.Taints & (FromThread | FromBlock))))
    return false;
  bool All = !R.HasLoop, Any = false;
  for (BasicBlock *Arm : successors(&BB)) {
    if (Arm == R.Join ||
        (R.Join && Arm->size() == 1 && Arm->getSingleSuccessor() == R.Join))
      continue;
    if ((T.Undecided == Arms::Likely && std::exchange(Any, true)) ||
        ArmsSeen[{Arm, Calls.empty() ? nullptr : Calls.back()}]++)
      All = false;
    else
      visitArm({&BB, Arm}, R);
  }
  return All;
}

void Interpreter::Run::visitArm(Edge E, const Region &R) {
  Frame Copy = *Top;
  Stack Before = Memory;
  Result.Steps += (Copy.Values.size() + Memory.size()) / 8;
  Frame *Outer = std::exchange(Top, &Copy);
  if (T.Undecided == Arms::Afresh) {
    for (auto &Entry : Copy.Values)
      Entry.second.generalise();
    Memory.generalise();
  }
  LastProgress = Result.Steps;
  ++ArmDepth;
  runUntil(E, R.Join);
  --ArmDepth;
  Top = Outer;
  Memory = std::move(Before);
  Ended = Result.OutOfSteps;
}

void Interpreter::Run::skip(const Region &R, bool Visited) {
  Result.SkippedCode = true;
  Result.Steps += R.Size / 16;
  for (Value *Object : R.Read)
    Memory.losePointees(valueOf(Object));
  for (Value *Object : R.Escaping)
    Memory.lose(valueOf(Object));
  for (Value *Object : R.Written) {
    Datum Pointer = valueOf(Object);
    Memory.forget(Pointer);
    if (const AllocaInst *Slot = Memory.slotOf(Pointer); Slot && !Visited)
      Watcher.loseSight(*Slot);
  }
  for (Instruction *I : R.Results)
    Top->Values.erase(I);
}
