//===- CheckThreads.cpp - Chooses the blocks whose threads are compared ---===//
//
// Where a launch's sizes are not constants they are made up, and may then break
// a rule that the kernel relies on. So what is found with one set of sizes is
// reported only if none of the other sets clears it.
//
//===----------------------------------------------------------------------===//

#include "BlockTrace.h"
#include "smemguard/Support/Debug.h"
#include "llvm/IR/Module.h"

#define DEBUG_TYPE "verify"

using namespace llvm;
using namespace smemguard;
using namespace smemguard::trace;

namespace {

/// A block's shape, and the values of the other variables: the first, and how
/// much each next one differs.
struct Guess {
  std::array<int64_t, 3> Shape;
  int64_t Size, Spread = 0;
};

class ThreadChecker {
public:
  ThreadChecker(Verifier &V, const Root &R, uint64_t &Budget)
      : V(V), R(R), Budget(Budget) {}
  void check(const LaunchFact *Launch);

private:
  std::vector<Sample> samplesOf(const LaunchFact *Launch) const;
  /// Whether \p Holds of a block with each of the other sets of sizes.
  bool isConfirmed(const BlockTrace &Block,
                   function_ref<bool(BlockTrace &)> Holds);
  void checkBlock(BlockTrace &Block);
  const Races &racesOf(const BlockTrace &Other);
  void checkRaces(BlockTrace &Block);
  void checkReads(BlockTrace &Block);
  void report(Finding F, const BlockTrace &Block);

  Verifier &V;
  const Root &R;
  uint64_t &Budget;
  Sites Places;
  std::vector<Sample> Samples;
  std::map<size_t, BlockTrace> Others;
  /// Those of the Others, by how many of their threads had run.
  std::map<std::pair<const BlockTrace *, size_t>, Races> OthersRaces;
  std::set<decltype(Sample().key())> Done;
  /// Where the intervals start that have a finding.
  std::set<unsigned> Reported;
};

} // namespace

std::vector<Sample> ThreadChecker::samplesOf(const LaunchFact *Launch) const {
  using Shape = std::array<int64_t, 3>;
  static constexpr Shape Rows[] = {{128, 1, 1}, {64, 1, 1},   {256, 1, 1},
                                   {32, 1, 1},  {1024, 1, 1}, {16, 1, 1},
                                   {4, 1, 1}},
                         Tiles[] = {{16, 16, 1}, {8, 8, 1},  {32, 4, 1},
                                    {32, 32, 1}, {64, 1, 1}, {4, 4, 4},
                                    {8, 32, 1},  {32, 1, 1}, {4, 2, 1}};
  Sampler Sizes(R, Launch, /*Invent=*/true);
  std::vector<Sample> Found;
  std::set<decltype(Sample().key())> Seen;
  auto Try = [&](const Guess &G) {
    std::optional<Sample> S = Sizes.at([&](const Sampler::Input &In) {
      int64_t N = &In - Sizes.Inputs.data(), Count = Sizes.Inputs.size();
      return In.Axis                         ? G.Shape[*In.Axis]
             : In.InBytes && !In.InArguments ? 1 << 20
             : G.Spread < 0                  ? G.Size - G.Spread * (Count - N)
                                             : G.Size + G.Spread * N;
    });
    if (!S || is_contained(S->Launch.Block, std::nullopt))
      return false;
    if (Seen.insert(S->key()).second)
      Found.push_back(std::move(*S));
    return true;
  };
  // A few shapes have each set of arguments, and the rest have two.
  unsigned Valid = 0;
  for (const Shape &S : Sizes.usesAxis(1) ? ArrayRef(Tiles) : ArrayRef(Rows)) {
    bool Any = Try({S, 512});
    if (!Valid)
      for (Guess G : {Guess{S, 32},
                      {S, 4},
                      {S, 2048},
                      {S, 64, 64},
                      {S, 64, -64},
                      {S, 1 << 20}})
        Any |= Try(G);
    Valid += Try({S, S[0]}) || Any;
    if (Valid && none_of(Sizes.Inputs, [](auto &In) { return In.Axis; }))
      break;
  }
  return Found;
}

bool ThreadChecker::isConfirmed(const BlockTrace &Block,
                                function_ref<bool(BlockTrace &)> Holds) {
  if (!Block.restsOnGuess())
    return true;
  for (auto [N, S] : enumerate(Samples)) {
    if (S.key() <= Block.Sizes.key() && Block.Sizes.key() <= S.key())
      continue;
    if (!V.SuspectSteps)
      return false;
    BlockTrace &Other =
        Others.try_emplace(N, V, R, Places, S, Dim3{0, 0, 0}).first->second;
    Other.extend(Other.Telling, V.SuspectSteps);
    bool Stands = Other.Void || Holds(Other);
    // Those threads may not be the ones that show it.
    if (!Stands && !Other.isWhole()) {
      uint64_t Steps =
          std::min<uint64_t>(V.SuspectSteps, V.Opts.Thorough ? 400000 : 40000);
      V.SuspectSteps -= Steps;
      Other.extend(SIZE_MAX, Steps);
      V.SuspectSteps += Steps;
      Stands = Other.Void || Holds(Other);
    }
    if (!Stands || !V.SuspectSteps) {
      LLVM_DEBUG(dbgs() << "  cleared by sample " << N << ", with blocks of "
                        << triple(S.Launch.Block) << '\n');
      return false;
    }
  }
  return true;
}

void ThreadChecker::report(Finding F, const BlockTrace &Block) {
  const LaunchFact &Launch = Block.Sizes.Launch;
  std::string Text = "blocks of " + triple(Launch.Block) + " threads";
  if (Block.restsOnGuess())
    Text += Block.Sizes.GuessedBlock ? ", and with all the other sizes tried"
                                     : ", and with all the arguments tried";
  Message Fix = F.Notes.back();
  F.Notes.back() = Launch.Loc
                       ? Message{Launch.Loc, "in this launch, with " + Text}
                       : Message{F.Loc, "in " + quoted(R.F) + ", with " + Text};
  noteCaller(F, Launch);
  F.Notes.push_back(Fix);
  V.Diags.report(F);
}

const Races &ThreadChecker::racesOf(const BlockTrace &Other) {
  auto [It, New] = OthersRaces.try_emplace({&Other, Other.Threads.size()});
  if (New)
    It->second = findRaces(Other);
  return It->second;
}

void ThreadChecker::checkRaces(BlockTrace &Block) {
  if (!Block.isWhole() && mayRaceByData(Block))
    Block.extend(SIZE_MAX, V.SuspectSteps);
  if (Block.Void)
    return;
  Races All = findRaces(Block);
  for (bool InOneWarp : {false, true})
    for (const auto &Entry : All) {
      const Race &Found = Entry.second;
      // One barrier is missing, however many arrays show it.
      unsigned Start = Block.Threads[Found.Second.Thread]
                           .Intervals[Found.Second.Interval]
                           .Site;
      if (Found.inOneWarp() != InOneWarp || (InOneWarp && !V.Opts.Thorough) ||
          Reported.count(Start))
        continue;
      // What one call of a library does inside itself is its own business.
      Finding F = describeRace(Block, Found);
      const Site &Second = Places[Found.Second.Site];
      if (F.Loc.str() == F.Notes.front().Loc.str() &&
          !isUserFile(V.M, locate(*Second.I).File))
        continue;
      // The kernel may be meant for a shape that keeps the two in one warp.
      const BlockTrace *Witness = &Block;
      auto Holds = [&](BlockTrace &Other) {
        if (Other.Sizes.threads() <= 32 && isMeantForManyWarps(Block, Found))
          return true;
        if (Found.ByData)
          Other.extend(SIZE_MAX, V.SuspectSteps);
        const Races &There = racesOf(Other);
        auto It = There.find(Entry.first);
        if (It == There.end())
          return !runTogether(Other, Entry.first);
        if (InOneWarp || !It->second.inOneWarp() || !Block.Sizes.GuessedBlock ||
            Other.Sizes.threads() < Block.Sizes.threads() ||
            Other.Sizes.Launch.Block[1] == 1U)
          return true;
        Witness = &Other;
        F = describeRace(Other, It->second);
        return V.Opts.Thorough;
      };
      if (!isConfirmed(Block, Holds))
        continue;
      Reported.insert(Start);
      report(std::move(F), *Witness);
    }
}

void ThreadChecker::checkReads(BlockTrace &Block) {
  // With made-up sizes, part of an array may well go unwritten.
  auto Find = [&](BlockTrace &B) -> std::optional<Event> {
    bool Suspect = readsUnsetVariable(B);
    if (Suspect)
      B.extend(SIZE_MAX, V.SuspectSteps);
    if (B.Void || !B.isWhole() || (B.restsOnGuess() && !readsUnsetVariable(B)))
      return std::nullopt;
    return findUnwrittenRead(B, Suspect ? V.SuspectSteps : V.TraceSteps);
  };
  std::optional<Event> Read = Find(Block);
  if (Read && isConfirmed(Block, [&](BlockTrace &Other) {
        // A guard on a thread's index could set it in a larger block alone.
        Other.extend(SIZE_MAX, V.SuspectSteps);
        return readsUnsetVariable(Other) ||
               !runTogether(Other, {Read->Site, Read->Site});
      }))
    report(describeUnwrittenRead(Block, *Read), Block);
}

void ThreadChecker::checkBlock(BlockTrace &Block) {
  // The whole block is run where that is cheap.
  uint64_t Each = Block.Steps / Block.Threads.size();
  bool Idle =
      all_of(make_second_range(Block.Threads), [](const ThreadTrace &T) {
        return T.Events.empty() && T.Intervals.size() == 1;
      });
  if (!Idle &&
      (V.Opts.Thorough ||
       (!Block.restsOnGuess() && Each * Block.Sizes.threads() <= Budget / 2))) {
    uint64_t Steps = Budget / 2;
    Budget -= Steps;
    Block.extend(SIZE_MAX, Steps);
    Budget += Steps;
  }
  LLVM_DEBUG(dbgs() << R.F.getName() << ": " << Block.Threads.size()
                    << " threads of " << triple(Block.Sizes.Launch.Block)
                    << " take " << Block.Steps << " steps; the first makes "
                    << Block.Threads[0].Events.size() << " accesses in "
                    << Block.Threads[0].Intervals.size() << " intervals"
                    << (Block.Void ? "; void\n" : "\n"));
  // A kernel that never asks which thread it is may be meant for one.
  if (Block.Void || (Block.Sizes.GuessedBlock && !(Block.Taints & FromThread)))
    return;
  if (std::optional<Divergence> Found = findDivergence(Block)) {
    if (isConfirmed(Block, [](BlockTrace &Other) {
          return Other.Sizes.threads() <= 32 || findDivergence(Other);
        }))
      report(describeDivergence(Block, *Found), Block);
    return;
  }
  if (V.Diags.isEnabled(Check::Race))
    checkRaces(Block);
  if (V.Diags.isEnabled(Check::Uninit) && Reported.empty() &&
      !R.Reached.Variables.empty())
    checkReads(Block);
}

void ThreadChecker::check(const LaunchFact *Launch) {
  Samples = samplesOf(Launch);
  Others.clear();
  OthersRaces.clear();
  if (Samples.empty() || !Done.insert(Samples.front().key()).second)
    return;
  unsigned Wanted = V.Opts.Thorough ? 4 : 1;
  std::map<Dim3, unsigned> Shapes;
  for (const Sample &S : Samples) {
    if (Shapes[S.Launch.Block] == 2)
      continue;
    BlockTrace First(V, R, Places, S, {0, 0, 0});
    First.extend(First.Telling, Budget);
    if (First.Threads.empty())
      return;
    if (First.Void && First.restsOnGuess())
      continue;
    // Generic code names threadIdx.y even where it is meant for one row.
    if (S.GuessedBlock && S.Launch.Block[1] != 1U && !(First.Taints & FromRow))
      continue;
    checkBlock(First);
    // These sizes may only have sent the kernel down a short cut.
    if (First.restsOnGuess() && !R.Reached.Variables.empty() &&
        all_of(First.Threads, [](auto &T) { return T.second.Events.empty(); }))
      continue;
    ++Shapes[S.Launch.Block];
    auto [X, Y, Z] = shapeOf(S.Launch.Grid);
    if ((First.Taints & FromBlock) && !First.restsOnGuess() && !S.GuessedGrid &&
        X * Y * Z > 1 && Budget) {
      BlockTrace Last(V, R, Places, S, {X - 1, Y - 1, Z - 1});
      Last.extend(Last.Telling, Budget);
      if (!Last.restsOnGuess())
        checkBlock(Last);
    }
    if (!First.restsOnGuess() || !--Wanted)
      return;
  }
}

void smemguard::checkThreads(Verifier &V) {
  if (none_of(ArrayRef{Check::Race, Check::Barrier, Check::Uninit},
              [&](Check C) { return V.Diags.isEnabled(C); }))
    return;
  SmallVector<const Root *> Kernels;
  for (const Root &R : V.Roots)
    if (isKernel(R.F) && (!R.Reached.Variables.empty() || V.hasBarrier(R)) &&
        !V.Faulty.contains(&R.F) && V.isWorthAnother(Check::Race, locate(R.F)))
      Kernels.push_back(&R);
  uint64_t Least = V.Opts.Thorough ? 100000 : 16000,
           Most = V.Opts.Thorough ? 1000000 : 60000;
  for (auto [N, R] : enumerate(Kernels)) {
    uint64_t Budget =
        std::min(V.TraceSteps,
                 std::clamp(V.TraceSteps / (Kernels.size() - N), Least, Most));
    V.TraceSteps -= Budget;
    ThreadChecker Checker(V, *R, Budget);
    if (R->Launches.empty() && Budget)
      Checker.check(nullptr);
    for (const LaunchFact *Launch : R->Launches)
      if (Budget)
        Checker.check(Launch);
    V.TraceSteps += Budget;
  }
}
