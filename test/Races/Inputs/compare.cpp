// compare FIRST END SCHEDULES
//
// Runs the kernels of those seeds through the shadow runtime, calling it as the
// pass would, and compares what it reports with the oracle's races.

#include "Oracle.h"

#include "device/shadow/Clocks.cpp"
#include "device/shadow/Lifetime.cpp"
#include "device/shadow/Races.cpp"

using sim::Me;
using sim::Step;

static std::vector<Step> Steps;
static uint32_t KernelPlan;
static std::set<sim::Pair> Reported;
static const Unit NoTables{};
/// The site of a step that data has switched off, or 0; and whether the block was then kept from standing for others.
static uint32_t SwitchedOff;
static bool StoodAlone;

void shadow::report(Block &, const Finding &F) {
  // The last step reads a block's own memory, so no peer is ever gone.
  uint32_t A = F.Own.site() - 1, B = F.Other.site() - 1;
  Reported.insert({std::min(A, B), std::max(A, B)});
}
void shadow::flushFindings(Block &) {}
void shadow::namePattern(Block &, uint64_t *, uint64_t) {}
void shadow::notePattern(Block &B) { StoodAlone = B.IsSpecial; }
void shadow::notice(const Unit &, uint32_t, Cause) { abort(); }
void shadow::stop(Block &, uint32_t, Cause) { abort(); }

/// What the pass puts in line. Returns whether the runtime has to look.
static bool isInDoubt(Block *B, Clock C, uint32_t Access, uint32_t Address, uint32_t Bytes, uint32_t Value) {
  uint32_t Shift = KernelPlan & ShiftMask, First = Address >> Shift, Last = (Address + Bytes - 1) >> Shift;
  uint64_t *Writers = __smemguard_inline_writers(B, sim::Low, KernelPlan);
  uint64_t *Readers = __smemguard_inline_readers(B, sim::Low, sim::High, KernelPlan);
  uint32_t Count = First % 2 || Last % 2 == 0 ? 1 : 2;
  auto Part = [&](uint32_t G) { return uint64_t(Value) >> ((G - First) << Shift << 3 & 63) & ~0u >> (32 - (8 << Shift)); };
  bool Doubt = C[Flags] & SawRivals;
  for (uint32_t G = First; G <= Last && (Access & Writes); G += Count)
    Doubt |= __smemguard_inline_is_recent(Writers + G, Count, C, KernelPlan, Access);
  if (Doubt)
    return true;
  for (uint32_t G = First; G <= Last; G += Access & Writes ? Count : 1)
    if (Access & Writes)
      __smemguard_inline_stamp_write(Writers + G, Count, C, Access, Part(G), Part(G + 1));
    else
      __smemguard_inline_stamp_read(Readers + 2 * G, C, Access);
  for (uint32_t G = First; G <= Last; G += Count)
    Doubt |= __smemguard_inline_is_recent(Writers + G, Count, C, KernelPlan, Access);
  for (uint32_t G = First; G <= Last && (Access & Writes); ++G)
    Doubt |= __smemguard_inline_is_recent(Readers + 2 * G, 2, C, KernelPlan, Access);
  return Doubt;
}

static void runPhase(Block *B, Clock &C, const Step &S, uint32_t Site, bool Arrives, bool Waits) {
  if (Arrives) {
    if (S.Bytes && Me == S.From.front())
      C = __smemguard_shadow_bulk_write(B, C, Site | Writes | uint32_t(Agent::BulkWrite) << AgentShift, S.Address, S.Bytes, S.Object);
    if (S.Copies)
      C = __smemguard_shadow_arrive_copies(B, C, Site, S.Object);
    C = __smemguard_shadow_arrive_mbarrier(B, C, Site, S.Object, !S.Relaxed);
    sim::Phases[S.Object] += sim::arrive({4, Site}, S.From.size()).Done;
  }
  if (Waits) {
    sim::pause([&] { return sim::Phases[S.Object] > S.Count; });
    C = __smemguard_shadow_wait_mbarrier(B, C, Site, S.Object, Site % 4 ? S.Count % 2 : 2);
  }
}

static void runStep(Block *B, Clock &C, const Step &S, uint32_t Site) {
  unsigned N = std::find(S.From.begin(), S.From.end(), Me) - S.From.begin();
  bool IsFrom = N != S.From.size(), IsOther = std::count(S.Others.begin(), S.Others.end(), Me);
  if (S.K == Step::Phase)
    return runPhase(B, C, S, Site, IsFrom, IsOther);
  if (S.K == Step::ClusterBarrier) {
    C = __smemguard_shadow_arrive_cluster(B, C, Site);
    gpu::syncCluster();
    C = __smemguard_shadow_wait_cluster(B, C, Site);
    return;
  }
  if (S.K == Step::Named || S.K == Step::Flag) {
    if (IsFrom) {
      C = S.K == Step::Named ? __smemguard_shadow_arrive_named(B, C, Site, S.Object) : __smemguard_shadow_release_atomic(B, C, !S.Relaxed);
      sim::Phases[~Site] += sim::arrive({4, Site}, S.From.size()).Done;
    }
    if (IsOther) {
      sim::pause([&] { return sim::Phases[~Site]; });
      C = S.K == Step::Named ? __smemguard_shadow_wait_named(B, C, Site, S.Object) : __smemguard_shadow_acquire_atomic(B, C);
    }
    return;
  }
  if (!IsFrom)
    return;

  uint32_t Value = (Me * 97 + Site) * 0x01010101;
  uint32_t Access = Site | (S.writes() ? Writes : 0) | (S.K == Step::Write ? HasValue : 0) | (S.K == Step::Update ? IsAtomic : 0);
  switch (S.K) {
  case Step::Copy:
  case Step::BulkStore:
    Access |= uint32_t(S.K == Step::Copy ? Agent::Copy : Agent::BulkRead) << AgentShift;
    return __smemguard_shadow_access(B, C, Access, S.addressOf(N), S.Bytes, 0, 0);
  case Step::Multiply:
    __smemguard_shadow_multiply(B, C, Access | IsCollective | uint32_t(Agent::Multiply) << AgentShift, S.Address >> 4 & 0x3fff, 0);
    return gpu::syncBlock(); // The warps start it together.
  case Step::Commit:
    return __smemguard_shadow_commit(B, S.Object);
  case Step::Wait:
    C = __smemguard_shadow_complete(B, C, Site, S.Object, S.Count);
    return;
  case Step::ProxyFence:
    C = __smemguard_shadow_fence_proxy(B, C, Site);
    return;
  case Step::WarpBarrier: {
    uint32_t Lanes = ~0u >> (32 - S.From.size()) << S.From.front() % 32;
    C = __smemguard_inline_sync_warp(B, C, KernelPlan, Site, Lanes);
    return gpu::syncLanes(Lanes);
  }
  case Step::BlockBarrier:
    __smemguard_inline_before_barrier(B, C, KernelPlan, Site);
    gpu::syncBlock();
    C = __smemguard_inline_after_barrier(B, C, KernelPlan, Site, true);
    return;
  default:
    if (Site == SwitchedOff)
      return __smemguard_shadow_possible_access(B, C, (Access & (Writes | IsAtomic)) | PossibleSite, S.addressOf(N), S.Bytes);
    if (Doubtful A{Access, S.addressOf(N), S.Bytes, {Value}}; sim::Blocks > 1)
      __smemguard_shadow_access(B, C, Access, A.Address, A.Bytes, Value, 0);
    else if (isInDoubt(B, C, Access, A.Address, A.Bytes, Value))
      __smemguard_shadow_access_list(B, C, &A, 1);
  }
}

static void kernel() {
  Block *B = __smemguard_shadow_enter(&NoTables, 0, sim::Low, sim::High, KernelPlan, nullptr, 0);
  B = __smemguard_shadow_enter_cluster(B, sim::Low, sim::High);
  gpu::syncCluster();
  Clock C = __smemguard_inline_start_clock(B);
  for (unsigned N = 0; N != Steps.size(); ++N) {
    sim::Fibers[Me].Step = N;
    runStep(B, C, Steps[N], N + 1);
  }
  __smemguard_shadow_leave(B, C, 0);
}

static void print(unsigned Number) {
  const Step &S = Steps[Number];
  printf("%2u: kind %2d, %zu from %u, %zu from %u, %u bytes at %x, object %x, count %u\n", Number, S.K, S.From.size(), S.From.empty() ? 0 : S.From[0], S.Others.size(), S.Others.empty() ? 0 : S.Others[0], S.Bytes, S.Address, S.Object, S.Count);
}

int main(int, char **Arguments) {
  alignas(LineBytes) static char Pool[2 * LineBytes * (1 + UnitsPerArena * 32)];
  TheSetup = {Pool, 1, 2, 32, nullptr};
  unsigned Clean = 0, Racy = 0, Noticed = 0, Pairs = 0, Found = 0, Possible = 0, Suspected = 0;
  for (int Seed = atoi(Arguments[1]); Seed != atoi(Arguments[2]); ++Seed) {
    sim::Random.seed(Seed);
    sim::Blocks = Seed % 4 ? 1 : 2;
    sim::Generator Made;
    Steps = Made.Steps;
    KernelPlan = __builtin_ctz(Made.Granule) | KeepsWriters | KeepsReaders | KeepsClocks;
    std::set<sim::Pair> Races = sim::Oracle(Steps).Races;
    for (int Schedule = 0; Schedule != atoi(Arguments[3]); ++Schedule) {
      sim::Patience = 1 << 3 * (Schedule % 3 + 1);
      sim::Phases.clear(), sim::Open.clear(), sim::Meetings.clear(), Reported.clear();
      sim::run(kernel);
      if (*takenIn(0) | *takenIn(1))
        return printf("seed %d: shadow memory was not given back\n", Seed);
      for (sim::Pair P : Reported)
        if (!Races.count(P)) {
          printf("seed %d: steps %u and %u do not race\n", Seed, P.first, P.second);
          for (unsigned N = 0; N != Steps.size(); ++N)
            print(N);
          return 1;
        }
      ++(Races.empty() ? Clean : Racy);
      Noticed += !Reported.empty();
      Pairs += Races.size();
      Found += Reported.size();
    }
    // The same kernel, with one of its plain accesses only possible.
    for (unsigned N = 0; N != Steps.size() && sim::Blocks == 1; ++N) {
      if (Steps[N].K != Step::Read && Steps[N].K != Step::Write)
        continue;
      auto Involves = [&](sim::Pair P) { return P.first == N || P.second == N; };
      bool WouldRace = std::any_of(Races.begin(), Races.end(), Involves);
      if (!WouldRace && (N + Seed) % 8)
        continue;
      SwitchedOff = N + 1;
      sim::Phases.clear(), sim::Open.clear(), sim::Meetings.clear(), Reported.clear();
      sim::run(kernel);
      SwitchedOff = 0;
      for (sim::Pair P : Reported)
        if (Involves(P) || !Races.count(P))
          return printf("seed %d: a false report with step %u switched off\n", Seed, N);
      Possible += WouldRace;
      Suspected += WouldRace && StoodAlone;
    }
  }
  printf("%u clean runs and %u racy ones; %u%% of those reported, and %u%% of %u racing pairs\n", Clean, Racy, 100 * Noticed / Racy, 100 * Found / Pairs, Pairs);
  printf("%u%% of %u possible accesses that would race were noticed\n", 100 * Suspected / Possible, Possible);
}
