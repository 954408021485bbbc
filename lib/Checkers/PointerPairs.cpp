//===- PointerPairs.cpp - Two pointers to one array, as separate storage --===//
//
// A helper that declares a shared array returns the same one each time. The
// mistake shows as a write through one pointer that destroys an unread write
// through the other, after which both pointers are read.
//
//===----------------------------------------------------------------------===//

#include "Verifier.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace smemguard;

namespace {

class PairWatcher : public Observer {
public:
  struct Write {
    const Instruction *Name;
    const SharedVariable *Var;
    uint64_t Bytes;
    SourceLoc Loc;
  };

  void touch(const Touch &T) override {
    const Instruction *Name = T.Address.Name;
    std::optional<int64_t> Offset = T.Address.offset();
    if (T.What.Kind != AccessKind::Write) {
      Unread.erase(T.Address.Var);
      FirstRead |= Clash && Name == Clash->first.Name;
      SecondRead |= Clash && Name == Clash->second.Name;
      Done = FirstRead && SecondRead;
      return;
    }
    if (!Name || !Offset)
      return;
    Write Now{Name, T.Address.Var, T.Bytes, userLocation(*T.What.I, T.Calls)};
    auto [It, New] = Unread[Now.Var].try_emplace(*Offset, Now);
    const Write &Old = It->second;
    // The first pointer has taken the bytes back for a later phase.
    if (Clash && Name == Clash->first.Name && T.BarriersPassed != Barriers)
      Clash.reset();
    // Vectors may clear an array that scalars then fill.
    if (!Clash && Old.Name->getFunction() == Name->getFunction() &&
        Old.Name->getOperand(1) != Name->getOperand(1) &&
        (Old.Bytes == T.Bytes || T.BarriersPassed == LastBarriers)) {
      Clash = {Old, Now};
      Barriers = T.BarriersPassed;
      FirstRead = SecondRead = false;
    }
    It->second = Now;
    LastBarriers = T.BarriersPassed;
  }

  std::optional<std::pair<Write, Write>> Clash;

private:
  std::map<const SharedVariable *, std::map<int64_t, Write>> Unread;
  unsigned Barriers = 0, LastBarriers = 0;
  bool FirstRead = false, SecondRead = false;
};

} // namespace

/// Whether \p F keeps in two variables what may be the start of an array.
static bool hasTwoPointers(const Function &F) {
  return count_if(instructions(F), [](const Instruction &I) {
           if (!isa<StoreInst>(I) || !isa<AllocaInst>(I.getOperand(1)))
             return false;
           const Value *Stored = I.getOperand(0);
           return Stored->getType()->isPointerTy() &&
                  isa<CallInst, ConstantExpr>(Stored);
         }) > 1;
}

void smemguard::checkPointerPairs(Verifier &V, const Root &R, const Thread &T) {
  if (none_of(R.Reached.Functions, [&](const Function *F) {
        return hasTwoPointers(*F) && isUserFile(V.M, locate(*F).File);
      }))
    return;
  PairWatcher Watcher;
  V.Threads.run(R.F, T, Watcher, V.ThreadSteps);
  if (!Watcher.Done)
    return;
  auto [First, Second] = *Watcher.Clash;
  SourceLoc One = userLocation(*First.Name), Other = userLocation(*Second.Name);
  if (std::tie(Other.Line, Other.Column) < std::tie(One.Line, One.Column))
    std::swap(One, Other);
  V.Diags.report(
      {Check::ExternAlias,
       Other,
       "this pointer and the one at line " + std::to_string(One.Line) +
           " both point to the start of " + quoted(*First.Var) + ", but " +
           quoted(R.F) + " uses them as separate arrays",
       {{Second.Loc, "this write destroys what " + First.Loc.str() + " wrote"},
        {First.Var->Decl.Loc,
         "there is one " + quoted(*First.Var) +
             " in a block, however often its function is called; declare two "
             "arrays, or start one pointer past the other's end"}}});
}
