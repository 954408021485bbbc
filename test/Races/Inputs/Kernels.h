// Random kernels, as lists of steps. Each thread runs its part of every step in
// order, so none can deadlock, and the list is one order in which all could run.
#pragma once
#include "Fibers.h"
#include <numeric>

namespace sim {

using Set = std::vector<unsigned>;

struct Step {
  enum Kind {
    Read,
    Write,
    Update,
    Copy,
    BulkStore,
    Multiply,
    /// From arrive on mbarrier Object, and Others wait. If there are Bytes, the
    /// first of From loads them in bulk; if Copies, the phase awaits those too.
    Phase,
    Commit,
    Wait,
    ProxyFence,
    WarpBarrier,
    BlockBarrier,
    ClusterBarrier,
    /// From arrive, and Others wait.
    Named,
    Flag,
  } K;
  Set From, Others;
  /// The Nth of From touches Bytes at Address + N * Bytes.
  uint32_t Address = 0, Bytes = 0;
  /// An mbarrier, a named barrier, or a queue as its Agent.
  uint32_t Object = 0;
  /// The groups that may stay pending, or the number of the phase.
  uint32_t Count = 0;
  bool Relaxed = false, Copies = false;

  bool accesses() const { return Bytes; }
  bool writes() const { return K == Write || K == Update || K == Copy || K == Phase; }
  uint32_t addressOf(unsigned N) const { return Address + (K == Multiply ? 0 : N * Bytes); }
};

constexpr uint32_t Low = 1024, DataBytes = 256, High = Low + DataBytes + 64;
inline uint32_t mbarrierAt(unsigned Block, unsigned Number) { return Block << 24 | (Low + DataBytes + 8 * Number); }

class Generator {
public:
  std::vector<Step> Steps;
  /// The least that a write covers.
  unsigned Granule = 1 << pick(3);

  Generator() {
    if (Blocks > 1)
      Steps.push_back({Step::ClusterBarrier});
    for (unsigned N = 1 + pick(5); N; --N)
      handOver();
    // Rival writes are reported only once they are read.
    Steps.push_back({Blocks > 1 ? Step::ClusterBarrier : Step::BlockBarrier, range(0, Threads)});
    for (unsigned Block = 0; Block != Blocks; ++Block)
      Steps.push_back({Step::Read, range(Block * Threads, DataBytes / 4), {}, Block << 24 | Low, 4});
  }

private:
  static unsigned pick(unsigned Count) { return Random() % Count; }
  static bool mostly() { return pick(8); }
  static Set range(unsigned First, unsigned Count) {
    Set All(Count);
    std::iota(All.begin(), All.end(), First);
    return All;
  }
  static Set warpOf(unsigned Thread) { return range(Thread / 32 * 32, 32); }
  static Set both(Set A, const Set &B) {
    A.insert(A.end(), B.begin(), B.end());
    std::sort(A.begin(), A.end());
    A.erase(std::unique(A.begin(), A.end()), A.end());
    return A;
  }
  Set someThreads(unsigned Block) {
    unsigned Count = 1 << pick(3);
    return range(Block * Threads + (pick(2) ? pick(8) : pick(Threads / Count)) * Count, Count);
  }

  /// A phase starts when the last is over, and ends when all have seen that.
  void phase(Step S) {
    if (auto Last = LastPhase.find(S.Object); Last != LastPhase.end()) {
      Step &Before = Steps[Last->second];
      Set All = both(both(S.From, S.Others), Before.Others);
      if (All.front() / Threads != All.back() / Threads)
        return;
      Before.Others = All;
      std::swap(All.front(), *std::find(All.begin(), All.end(), S.From.front()));
      S.From = All;
      S.Count = Before.Count + 1;
    }
    LastPhase[S.Object] = Steps.size();
    Steps.push_back(S);
  }

  /// Some synchronisation from \p A to \p B, which is often enough.
  void order(const Set &A, const Set &B) {
    unsigned Block = B.front() / Threads;
    bool Apart = A.front() / Threads != Block;
    Set From = mostly() ? A : Set{A.front()}, To = mostly() ? B : Set{B.front()};
    switch (pick(7)) {
    case 0:
      return Steps.push_back({Apart && mostly() ? Step::ClusterBarrier : Step::BlockBarrier, range(Block * Threads, Threads)});
    case 1: {
      unsigned Tile = 8 << pick(3);
      return Steps.push_back({Step::WarpBarrier, range(A.front() / Tile * Tile, Tile)});
    }
    case 2:
      if (!Apart && NextName < 16)
        Steps.push_back({Step::Named, both(warpOf(A.front()), warpOf(B.front())), mostly() ? warpOf(B.front()) : warpOf(A.front()), 0, 0, NextName++});
      return;
    case 3: {
      Step S{Step::Flag, From, To};
      S.Relaxed = !mostly();
      return Steps.push_back(S);
    }
    case 4: {
      // By way of one lane of each warp.
      Set One{A.front() / 32 * 32 + pick(32)}, Other{B.front() / 32 * 32 + pick(32)};
      if (mostly())
        Steps.push_back({Step::WarpBarrier, warpOf(A.front())});
      order(One, Other);
      if (mostly())
        Steps.push_back({Step::WarpBarrier, warpOf(B.front())});
      return;
    }
    default:
      Step S{Step::Phase, From, To, 0, 0, mbarrierAt(Block, pick(3))};
      S.Relaxed = !mostly();
      phase(S);
    }
  }

  /// An access by \p By, and mostly what completes it. \p Next will follow it.
  void access(const Set &By, const Set &Next, uint32_t Address) {
    unsigned Block = By.front() / Threads;
    unsigned Kind = pick(Address >> 24 == Block ? 10 : 6);
    auto Complete = [&](const Set &Who, smemguard::shadow::Agent Queue) {
      for (unsigned Groups = pick(4) ? 1 : pick(3); Groups; --Groups)
        Steps.push_back({Step::Commit, Who, {}, 0, 0, uint32_t(Queue)});
      if (mostly())
        Steps.push_back({Step::Wait, Who, {}, 0, 0, uint32_t(Queue), !mostly()});
    };
    using smemguard::shadow::Agent;
    if (Kind < 6)
      return Steps.push_back({Kind < 2 ? Step::Read : Kind < 5 ? Step::Write
                                                               : Step::Update,
                              By,
                              {},
                              Address,
                              std::max(Granule, 1u << pick(3))});
    Step Loaded{Step::Phase, By, Next.front() / Threads == Block && mostly() ? Next : By, Address, 0, mbarrierAt(Block, pick(3))};
    if (Kind == 6) {
      Steps.push_back({Step::Copy, By, {}, Address, 4});
      Loaded.Copies = true;
      return pick(3) ? Complete(By, Agent::Copy) : phase(Loaded);
    }
    if (Kind == 7) {
      Loaded.Bytes = 16;
      return phase(Loaded);
    }
    Set Who = Kind == 8 ? Set{By.front()} : range(Block * Threads, Threads);
    if (Kind == 9 && mostly())
      Steps.push_back({Step::BlockBarrier, Who});
    if (mostly())
      Steps.push_back({Step::ProxyFence, Who});
    if (Kind == 8)
      Steps.push_back({Step::BulkStore, Who, {}, Address, 16});
    else
      Steps.push_back({Step::Multiply, Who, {}, Address & ~127u, 128});
    Complete(Who, Kind == 8 ? Agent::BulkRead : Agent::Multiply);
  }

  void handOver() {
    unsigned Block = pick(Blocks);
    uint32_t Address = (mostly() ? Block : pick(Blocks)) << 24 | (Low + 16 * pick(DataBytes / 16));
    Set A = someThreads(Block);
    for (unsigned Turns = 2 + pick(2); Turns--;) {
      Set B = someThreads(pick(4) ? Block : pick(Blocks));
      access(A, B, Address);
      if (Turns)
        order(A, B);
      A = B;
    }
  }

  std::map<uint32_t, size_t> LastPhase;
  unsigned NextName = 1;
};

} // namespace sim
