// The races of a kernel, by all that each thread knows to be over and a comparison
// of every access with every other. It shares no code with the runtime.
#pragma once
#include "Kernels.h"
#include <set>

namespace sim {

/// Of two steps' numbers, the lower first.
using Pair = std::pair<unsigned, unsigned>;

class Oracle {
public:
  std::set<Pair> Races;

  explicit Oracle(const std::vector<Step> &Steps) : Known(Blocks * Threads) {
    for (const Step &S : Steps)
      run(S, &S - Steps.data());
  }

private:
  /// The accesses that are known to be over, and to have been fenced.
  struct Knowledge {
    std::set<unsigned> Over, Fenced;
    void add(const Knowledge &K) {
      Over.insert(K.Over.begin(), K.Over.end());
      Fenced.insert(K.Fenced.begin(), K.Fenced.end());
    }
  };
  struct Access {
    const Step &S;
    unsigned Number;
    uint32_t Begin;
  };
  struct Queue {
    /// The last is open.
    std::vector<std::set<unsigned>> Groups{1};
  };

  unsigned access(const Step &S, unsigned Number, uint32_t Begin, const Knowledge &By) {
    bool NeedsFence = S.K == Step::BulkStore || S.K == Step::Multiply;
    for (unsigned Id = 0; Id != Accesses.size(); ++Id) {
      const Access &A = Accesses[Id];
      bool Conflict = A.Begin < Begin + S.Bytes && Begin < A.Begin + A.S.Bytes && (S.writes() || A.S.writes()) && !(S.K == Step::Update && A.S.K == Step::Update);
      bool IsOrdinary = A.S.K == Step::Write || A.S.K == Step::Update;
      if (Conflict && !(NeedsFence && IsOrdinary ? By.Fenced : By.Over).count(Id))
        Races.insert({A.Number, Number});
    }
    Accesses.push_back({S, Number, Begin});
    return Accesses.size() - 1;
  }
  Knowledge gather(const Set &From) {
    Knowledge All;
    for (unsigned T : From)
      All.add(Known[T]);
    return All;
  }
  void tell(const Set &To, const Knowledge &K) {
    for (unsigned T : To)
      Known[T].add(K);
  }
  Queue &queue(unsigned Thread, smemguard::shadow::Agent By) { return Queues[{Thread, uint32_t(By)}]; }

  void run(const Step &S, unsigned Number) {
    using smemguard::shadow::Agent;
    switch (S.K) {
    case Step::Read:
    case Step::Write:
    case Step::Update:
    case Step::Copy:
    case Step::BulkStore:
      for (unsigned N = 0; N != S.From.size(); ++N) {
        unsigned T = S.From[N], Id = access(S, Number, S.addressOf(N), Known[T]);
        (S.K == Step::Copy        ? queue(T, Agent::Copy).Groups.back()
         : S.K == Step::BulkStore ? queue(T, Agent::BulkRead).Groups.back()
                                  : Known[T].Over)
            .insert(Id);
      }
      return;
    case Step::Multiply:
      // Every warp reads the matrix, and any thread's wait speaks for all.
      for (unsigned First = 0; First != Threads; First += 32) {
        unsigned Id = access(S, Number, S.Address, gather({&S.From[First], &S.From[First] + 32}));
        for (unsigned T : S.From)
          queue(T, Agent::Multiply).Groups.back().insert(Id);
      }
      return;
    case Step::Phase: {
      Knowledge &Held = Objects[S.Object];
      if (!S.Relaxed)
        Held.add(gather(S.From));
      if (S.Bytes)
        Held.Over.insert(access(S, Number, S.Address, Known[S.From.front()]));
      for (unsigned T : S.Copies ? S.From : Set())
        for (auto &Group : queue(T, Agent::Copy).Groups)
          Held.Over.insert(Group.begin(), Group.end());
      return tell(S.Others, Held);
    }
    case Step::Commit:
      for (unsigned T : S.From)
        queue(T, Agent(S.Object)).Groups.emplace_back();
      return;
    case Step::Wait:
      for (unsigned T : S.From)
        for (unsigned N = 0; N + S.Count + 1 < queue(T, Agent(S.Object)).Groups.size(); ++N)
          Known[T].add({queue(T, Agent(S.Object)).Groups[N], {}});
      return;
    case Step::ProxyFence:
      for (unsigned T : S.From)
        Known[T].add({{}, Known[T].Over});
      return;
    case Step::ClusterBarrier: {
      Set All(Known.size());
      std::iota(All.begin(), All.end(), 0);
      return tell(All, gather(All));
    }
    case Step::WarpBarrier:
    case Step::BlockBarrier:
      return tell(S.From, gather(S.From));
    case Step::Named:
    case Step::Flag:
      return tell(S.Others, S.Relaxed ? Knowledge() : gather(S.From));
    }
  }

  std::vector<Knowledge> Known;
  std::vector<Access> Accesses;
  std::map<uint32_t, Knowledge> Objects;
  std::map<std::pair<unsigned, uint32_t>, Queue> Queues;
};

} // namespace sim
