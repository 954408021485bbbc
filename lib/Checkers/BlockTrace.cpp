//===- BlockTrace.cpp - What some threads of one block do -----------------===//

#include "BlockTrace.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace smemguard;
using namespace smemguard::trace;

unsigned Sites::idOf(const Instruction &I,
                     ArrayRef<const Instruction *> Calls) {
  unsigned &Id = Ids[{&I, hash_combine_range(Calls)}];
  if (!Id) {
    All.push_back({&I, to_vector<2>(Calls)});
    Id = All.size();
  }
  return Id;
}

bool Event::sets() const {
  const auto *Update = dyn_cast<AtomicRMWInst>(What->I);
  return writes() && !Taints &&
         (!Update || Update->getOperation() == AtomicRMWInst::Xchg);
}

namespace {

class Recorder : public Observer {
public:
  Recorder(BlockTrace &Block, unsigned Number,
           function_ref<unsigned(const Event &)> MarksOf)
      : Block(Block), Number(Number), MarksOf(MarksOf) {}

  void touch(const Touch &T) override;
  void meet(const Meeting &M) override;
  void clobber(const SharedVariable *Var) override {
    Trace.Clobbered.try_emplace(Var, Trace.Intervals.size() - 1);
  }
  void publish(unsigned Taints) override { Trace.Published |= Taints; }

  ThreadTrace Trace;

private:
  BlockTrace &Block;
  unsigned Number;
  function_ref<unsigned(const Event &)> MarksOf;
  uint64_t WarpPhase = 0;
  bool MayBeOrdered = false, Certain = true;
  /// The thread's writes in this interval.
  DenseMap<std::pair<const SharedVariable *, int64_t>, unsigned> Writes;
  DenseSet<std::pair<unsigned, unsigned>> Scattered;
};

} // namespace

void Recorder::touch(const Touch &T) {
  const SharedVariable *Var = T.Address.Var;
  std::optional<int64_t> Offset = T.Address.offset();
  Event E{&T.What,
          Var,
          Offset.value_or(0),
          T.Bytes,
          Block.Places.idOf(*T.What.I, T.Calls),
          Number,
          unsigned(Trace.Intervals.size() - 1),
          unsigned(Trace.Events.size()),
          WarpPhase,
          MayBeOrdered};
  if (!Offset) {
    if (E.sets())
      clobber(Var);
    if ((T.Address.Taints & (FromData | FromThread)) == FromData &&
        !MayBeOrdered && Scattered.insert({E.Site, E.Interval}).second)
      Trace.Scattered.push_back(E);
    return;
  }
  uint64_t Size = Var->K == SharedVariable::Dynamic
                      ? Block.Sizes.Launch.Bytes.value_or(UINT32_MAX)
                      : Var->Size;
  if (*Offset < 0 || SaturatingAdd<uint64_t>(*Offset, T.Bytes) > Size ||
      T.What.Form == AddressForm::Cluster) {
    Done = Block.Void = true;
    return;
  }
  if (auto *Store = dyn_cast<StoreInst>(T.What.I)) {
    Datum Stored = T.ValueOf(Store->getValueOperand());
    E.Value = Stored.number();
    E.Taints = Stored.Taints & Marks;
  } else if (auto It = Writes.find({Var, *Offset}); It != Writes.end()) {
    E.OwnWrite = Trace.Events[It->second].Site;
    if (!E.writes())
      E.Value = Trace.Events[It->second].Value;
  }
  if (T.What.Kind == AccessKind::Write) {
    // The members of a struct may be read back one by one.
    for (uint64_t At = 0; At < std::min<uint64_t>(T.Bytes, 256); At += 4)
      Writes[{Var, *Offset + At}] = E.Order;
  }
  if (MarksOf)
    MarksRead = MarksOf(E);
  Trace.Events.push_back(E);
}

void Recorder::meet(const Meeting &M) {
  Done |= Block.Void |= M.Effects & Remote;
  unsigned Site = Block.Places.idOf(M.At, M.Calls);
  bool Ran = M.K == Meeting::Ran;
  // The read that a loop waits on is meant to meet a write.
  if ((M.Effects & Polls) && !Trace.Events.empty())
    if (Event &Last = Trace.Events.back();
        Last.What->Atomic || Last.What->I->isVolatile())
      Last.MayBeOrdered = true;
  Certain &= M.K != Meeting::Assumed && !(M.Effects & Acquires) &&
             (Ran || !(M.Effects & MeetsBlock));
  if (M.Effects & MeetsBlock) {
    Certain &= (M.Effects & Aligned) != 0;
    Trace.Intervals.push_back(
        {hash_combine(Trace.Intervals.back().Key, Site), Site, Certain});
    Writes.clear();
    if (Ran) {
      WarpPhase = 0;
      MayBeOrdered = false;
    }
  }
  MayBeOrdered |= M.Effects & (Acquires | Polls);
  if (M.Effects & MeetsWarp)
    WarpPhase =
        hash_combine(WarpPhase, Site, M.Lanes.value_or(~uint64_t(Number)));
}

BlockTrace::BlockTrace(Verifier &V, const Root &R, Sites &Places, Sample Given,
                       Dim3 BlockIdx)
    : V(V), R(R), Places(Places), Sizes(std::move(Given)), BlockIdx(BlockIdx) {
  // Pairs of these meet in reversals, reductions, stencils and transposes.
  uint64_t X = *Sizes.Launch.Block[0], Count = Sizes.threads();
  uint64_t Column = std::min(X, Count / X) - 1;
  SetVector<unsigned> All;
  auto Add = [&](ArrayRef<uint64_t> Numbers) {
    for (uint64_t N : Numbers)
      if (N < Count)
        All.insert(N);
  };
  Add({0, 32, Count - 1, 31, Count / 2, Column, Column * X, 1});
  Telling = All.size();
  Add({X, X - 1, 33, 64, 2, 3, 16, Count / 4});
  Add(to_vector(seq(Count)));
  Order.assign(All.begin(), All.end());
}

void BlockTrace::run(unsigned Number, uint64_t &Budget,
                     function_ref<unsigned(const Event &)> MarksOf) {
  Thread T = Sizes.thread(Number);
  T.BlockIdx = BlockIdx;
  T.Undecided = Arms::Together;
  T.LoopTrips = V.Opts.Thorough ? 12 : 3;
  T.LoopSteps = V.Opts.Thorough ? 3000 : 800;
  Recorder Watcher(*this, Number, MarksOf);
  Outcome Ran = V.Threads.run(R.F, T, Watcher, V.Opts.Thorough ? 30000 : 4000);
  if (Ran.OutOfSteps)
    Watcher.clobber(nullptr);
  Budget -= std::min(Budget, Ran.Steps);
  Steps += Ran.Steps;
  Taints |= Ran.Taints;
  Threads[Number] = std::move(Watcher.Trace);
}

void BlockTrace::extend(size_t Count, uint64_t &Budget) {
  while (Threads.size() < std::min(Count, Order.size()) && Budget && !Void)
    run(Order[Threads.size()], Budget);
}

std::string BlockTrace::nameOf(unsigned Number) const {
  return "thread " + triple(Sizes.thread(Number).ThreadIdx);
}
