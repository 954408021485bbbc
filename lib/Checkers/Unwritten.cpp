//===- Unwritten.cpp - Reads of bytes that nothing has set ----------------===//
//
// Correct code often loads such bytes and then drops them. So the threads that
// read them run again with the value marked, and only a mark that gets to
// global memory counts. A write of a marked value sets nothing, which may take
// another round to show.
//
//===----------------------------------------------------------------------===//

#include "BlockTrace.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace smemguard;
using namespace smemguard::trace;

static constexpr unsigned MaxRounds = 3, FirstMark = 16, MaxMarks = 16;

/// All unsized externs are one stretch of memory.
static unsigned storageOf(const SharedVariable *Var) {
  return !Var ? 0 : Var->K == SharedVariable::Dynamic ? 1 : Var->Id + 2;
}

namespace {

class Contents {
public:
  explicit Contents(const BlockTrace &Block);
  bool isUnset(const Event &Read) const;
  /// Whether no other thread sets the start of what \p Read reads.
  bool isOwn(const Event &Read) const;
  bool isEverSet(const Event &Read) const {
    return Bytes.count(storageOf(Read.Var)) || Read.Interval >= horizon(Read);
  }

private:
  unsigned horizon(const Event &Read) const {
    return std::min(Horizons.lookup_or(0, UINT_MAX),
                    Horizons.lookup_or(storageOf(Read.Var), UINT_MAX));
  }
  void limit(unsigned Storage, unsigned Interval) {
    unsigned &Horizon = Horizons.try_emplace(Storage, Interval).first->second;
    Horizon = std::min(Horizon, Interval);
  }

  /// The first write, and whether other threads write in its interval too.
  struct Byte {
    const Event *First = nullptr;
    bool Contested = false;
    /// Whether two threads write it at any time.
    bool Shared = false;
  };
  std::map<unsigned, std::vector<Byte>> Bytes;
  /// The first interval of which nothing is certain.
  DenseMap<unsigned, unsigned> Horizons;
};

} // namespace

Contents::Contents(const BlockTrace &Block) {
  std::vector<uint64_t> Keys;
  for (const ThreadTrace &T : make_second_range(Block.Threads)) {
    for (auto [N, Interval] : enumerate(T.Intervals))
      if (N == Keys.size())
        Keys.push_back(Interval.Key);
      else if (Keys[N] != Interval.Key)
        limit(0, N - 1);
    for (auto [Var, Interval] : T.Clobbered)
      limit(storageOf(Var), Interval);
    for (const Event &E :
         make_filter_range(T.Events, std::mem_fn(&Event::sets))) {
      if (E.Offset + E.Bytes > LargestBlockBytes) {
        limit(storageOf(E.Var), E.Interval);
        continue;
      }
      std::vector<Byte> &All = Bytes[storageOf(E.Var)];
      All.resize(std::max<size_t>(All.size(), E.Offset + E.Bytes));
      for (Byte &B : MutableArrayRef(All).slice(E.Offset, E.Bytes)) {
        B.Shared |= B.First && E.Thread != B.First->Thread;
        if (!B.First || E.Interval < B.First->Interval)
          B = {&E, false, B.Shared};
        else if (E.Interval == B.First->Interval)
          B.Contested |= E.Thread != B.First->Thread;
      }
    }
  }
}

bool Contents::isUnset(const Event &Read) const {
  if (Read.What->Kind == AccessKind::Write || Read.What->Pieces != 1 ||
      Read.Interval >= horizon(Read))
    return false;
  auto It = Bytes.find(storageOf(Read.Var));
  if (It == Bytes.end() || size_t(Read.Offset) >= It->second.size())
    return true;
  return all_of(
      ArrayRef(It->second).drop_front(Read.Offset).take_front(Read.Bytes),
      [&](const Byte &B) {
        return !B.First || B.First->Interval > Read.Interval ||
               (B.First->Interval == Read.Interval && !B.Contested &&
                B.First->Thread == Read.Thread && B.First->Order > Read.Order);
      });
}

bool Contents::isOwn(const Event &Read) const {
  auto It = Bytes.find(storageOf(Read.Var));
  if (It == Bytes.end() || size_t(Read.Offset) >= It->second.size() ||
      Read.Interval >= horizon(Read))
    return false;
  const Byte &B = It->second[Read.Offset];
  return B.First && !B.Shared && B.First->Thread == Read.Thread;
}

bool trace::readsUnsetVariable(const BlockTrace &Block) {
  // A sum that starts from an unset value writes it, but reads it first.
  Contents Known(Block);
  std::set<unsigned> Seen;
  for (const Event &E : Block.Threads.begin()->second.Events)
    if (Seen.insert(storageOf(E.Var)).second && Known.isUnset(E) &&
        (!Known.isEverSet(E) || !E.Interval || Known.isOwn(E)))
      return true;
  return false;
}

std::optional<Event> trace::findUnwrittenRead(BlockTrace &Block,
                                              uint64_t &Budget) {
  std::vector<Event> Origins;
  // The marks of the values that have been written to unset places.
  std::map<std::pair<unsigned, int64_t>, unsigned> Carried;
  for (unsigned Round = 0; Round != MaxRounds; ++Round) {
    // Running a thread again replaces the events that Known refers to.
    BlockTrace Before = Block;
    Contents Known(Before);
    // The running thread's last writes, where those were marked.
    std::map<std::pair<unsigned, int64_t>, unsigned> Own;
    auto MarksOf = [&](const Event &Read) -> unsigned {
      std::pair Place(storageOf(Read.Var), Read.Offset);
      if (Read.What->Kind == AccessKind::Write) {
        Own.erase(Own.lower_bound(Place),
                  Own.lower_bound({Place.first, Place.second + Read.Bytes}));
        if (Read.Taints)
          Own[Place] = Read.Taints;
        return 0;
      }
      if (auto It = Own.find(Place); It != Own.end() && Known.isOwn(Read))
        return It->second;
      if (!Known.isUnset(Read))
        return 0;
      if (auto It = Carried.find(Place); It != Carried.end())
        return It->second;
      size_t N =
          find_if(Origins, [&](auto &E) { return E.Site == Read.Site; }) -
          Origins.begin();
      if (N == MaxMarks)
        return 0;
      if (N == Origins.size())
        Origins.push_back(Read);
      if (Read.writes())
        Carried[Place] = 1U << (FirstMark + N);
      return 1U << (FirstMark + N);
    };
    bool Spreads = false;
    for (const auto &[Number, Old] : Before.Threads) {
      if (none_of(Old.Events, [&](auto &E) { return Known.isUnset(E); }))
        continue;
      if (!Budget)
        return std::nullopt;
      Own.clear();
      Block.run(Number, Budget, MarksOf);
      const ThreadTrace &New = Block.Threads[Number];
      if (New.Published)
        return Origins[countr_zero(New.Published) - FirstMark];
      for (const Event &E : New.Events)
        if (E.Taints)
          Spreads |= Carried.try_emplace({storageOf(E.Var), E.Offset}, E.Taints)
                         .second;
    }
    if (!Spreads)
      break;
  }
  return std::nullopt;
}

Finding trace::describeUnwrittenRead(const BlockTrace &Block,
                                     const Event &Read) {
  const SharedVariable &Var = *Read.Var;
  return {
      Check::Uninit,
      Block.Places[Read.Site].location(),
      formatv("{0} of block {1} {2} {3} of {4}, which nothing has written, "
              "and the value gets to global memory",
              Block.nameOf(Read.Thread), triple(Block.BlockIdx),
              Read.writes() ? "updates" : "reads",
              rangeText(Var, Read.Offset, Read.Bytes), quoted(Var)),
      {{Var.Decl.Loc, "shared memory does not start at zero; write " +
                          quoted(Var) + " first, then call __syncthreads()"}}};
}
