//===- CheckAccesses.cpp - Chooses the threads to run ---------------------===//
//
// From the general to the particular: any thread at all, then thread 0, which
// every launch has, then the threads of each launch whose sizes are constants.
// A place is reported once, so a launch is blamed only for what is its doing.
//
//===----------------------------------------------------------------------===//

#include "Judge.h"
#include "smemguard/Support/Target.h"
#include <deque>

using namespace llvm;
using namespace smemguard;

/// A kernel's launches get as many steps as this many threads may take.
static constexpr uint64_t ThreadsPerKernel = 4;
/// For working out how many bytes a faulty block needs.
static constexpr uint64_t MeasuringSteps = 1000000;
/// Spent on threads between two that behave alike, in case the index wraps.
static constexpr uint64_t StepsBetween = 4000;
namespace {

/// All unsized externs are one stretch of memory.
class Ruler : public Observer {
public:
  explicit Ruler(const SharedVariable &Var) : Var(Var) {}

  void touch(const Touch &T) override {
    if (T.Address.Var != &Var && (Var.K != SharedVariable::Dynamic ||
                                  T.Address.Var->K != SharedVariable::Dynamic))
      return;
    std::optional<int64_t> Offset = T.Address.offset();
    Result.AtLeast |= !Offset;
    Result.Bytes = std::max(
        Result.Bytes, SaturatingAdd<uint64_t>(
                          std::max<int64_t>(Offset.value_or(0), 0), T.Bytes));
  }

  Extent Result;

private:
  const SharedVariable &Var;
};

class AccessChecker {
public:
  AccessChecker(Verifier &V, const Root &R) : V(V), R(R) {}
  void check();

private:
  Outcome run(Judge &J, const Thread &T);
  /// Returns whether it found nothing.
  bool checkLaunch(const LaunchFact &Launch);
  void checkFarBlock(const LaunchFact *Launch);
  Extent measure(const BadAccess &Bad, const LaunchFact *Launch);
  void report(const Judge &J, const LaunchFact *Launch);

  Verifier &V;
  const Root &R;
  /// What is left for launches, and for measuring.
  uint64_t Budget = ThreadsPerKernel * V.ThreadSteps,
           MeasuringBudget = 2 * MeasuringSteps;
  DenseSet<const Access *> Reported;
};

} // namespace

std::array<uint64_t, 3> smemguard::shapeOf(const Dim3 &Size) {
  return {Size[0].value_or(1), Size[1].value_or(1), Size[2].value_or(1)};
}

Thread smemguard::nthThread(Thread T, uint64_t N) {
  auto [X, Y, Z] = shapeOf(T.BlockDim);
  T.ThreadIdx = {N % X, N / X % Y, N / X / Y};
  return T;
}

static void spend(uint64_t &Budget, const Outcome &Spent) {
  Budget -= std::min(Budget, Spent.Steps);
}

Outcome AccessChecker::run(Judge &J, const Thread &T) {
  J.By = T;
  return V.Threads.run(R.F, T, J, V.ThreadSteps);
}

/// Indices are at their extremes in the corners of a block and on either side
/// of a guard, which bisection finds.
unsigned smemguard::exploreBlock(Verifier &V, const Root &R, Judge &J,
                                 const Thread &T, uint64_t &Budget,
                                 bool Between) {
  auto [X, Y, Z] = shapeOf(T.BlockDim);
  uint64_t Count = X * Y * Z;
  std::map<uint64_t, uint64_t> Paths;
  unsigned Taints = 0;
  auto RunThread = [&](uint64_t N) {
    if (Paths.count(N) || !Budget)
      return;
    J.By = nthThread(T, N);
    Outcome Ran = V.Threads.run(R.F, J.By, J, V.ThreadSteps);
    J.Unfinished |= Ran.OutOfSteps;
    spend(Budget, Ran);
    Taints |= Ran.Taints;
    Paths[N] = Ran.Path;
  };
  for (uint64_t Corner : {uint64_t(0), Count - 1, X - 1, Count - X})
    RunThread(Corner);

  std::deque<std::pair<uint64_t, uint64_t>> Unlike, Alike;
  auto Queue = [&](uint64_t Low, uint64_t High) {
    if (High - Low > 1)
      (Paths[Low] == Paths[High] ? Alike : Unlike).emplace_back(Low, High);
  };
  for (auto It = Paths.begin(); Budget && std::next(It) != Paths.end(); ++It)
    Queue(It->first, std::next(It)->first);
  uint64_t Floor = Budget - std::min(Budget, Between ? StepsBetween : 0);
  while (Budget && (!Unlike.empty() || (!Alike.empty() && Budget > Floor))) {
    auto &From = Unlike.empty() ? Alike : Unlike;
    auto [Low, High] = From.front();
    From.pop_front();
    uint64_t Middle = (Low + High) / 2;
    RunThread(Middle);
    Queue(Low, Middle);
    Queue(Middle, High);
  }
  return Taints;
}

bool AccessChecker::checkLaunch(const LaunchFact &Launch) {
  Judge J(R, &Launch);
  Thread T = firstThread(&Launch);
  if (exploreBlock(V, R, J, T, Budget) & FromBlock) {
    // A guard may idle much of the last block, but seldom of the second.
    auto [X, Y, Z] = shapeOf(Launch.Grid);
    std::set<Dim3> Blocks{{X - 1, Y - 1, Z - 1}, {X > 1, Y > 1, Z > 1}};
    Blocks.erase(T.BlockIdx);
    for (const Dim3 &Block : Blocks) {
      T.BlockIdx = Block;
      exploreBlock(V, R, J, T, Budget);
    }
  }
  report(J, &Launch);
  return J.Found.empty();
}

/// A block's index may cancel out for just one width of block. So where that is
/// not known, the index must run away, and the same way, for any.
void AccessChecker::checkFarBlock(const LaunchFact *Launch) {
  auto RunWith = [&](Judge &J, uint64_t Width, uint64_t Column) {
    Thread T = firstThread(Launch);
    T.ImaginaryBlock = true;
    for (unsigned D : {0, 1, 2}) {
      if (!T.GridDim[D]) {
        T.BlockIdx[D] = FarBlock;
        T.GridDim[D] = FarBlock + 1;
      }
      T.BlockDim[D] =
          T.BlockDim[D].value_or(D ? std::min<uint64_t>(Width, 32) : Width);
      T.ThreadIdx[D] = std::min(Column, *T.BlockDim[D] - 1);
    }
    run(J, T);
  };
  Judge Narrow(R, Launch), Wide(R, Launch), Last(R, Launch);
  RunWith(Narrow, 32, 0);
  if (Narrow.Found.empty())
    return;
  RunWith(Wide, 1024, 0);
  RunWith(Last, 32, 32);
  Narrow.Found.remove_if([&](const auto &Entry) {
    auto OffsetIn = [&](const Judge &J) {
      auto It = J.Found.find(Entry.first);
      return It == J.Found.end() ? std::nullopt : It->second.Address.offset();
    };
    int64_t Offset = *Entry.second.Address.offset();
    std::optional<int64_t> Wider = OffsetIn(Wide);
    // One element for each block is a table that a small grid fits in.
    bool IsTable = Wider == Offset && OffsetIn(Last) == Offset &&
                   Offset <= int64_t(2 * FarBlock * Entry.second.Bytes);
    return !Wider || (*Wider < 0) != (Offset < 0) || IsTable;
  });
  report(Narrow, Launch);
}

Extent AccessChecker::measure(const BadAccess &Bad, const LaunchFact *Launch) {
  Ruler Seen(*Bad.Address.Var);
  Extent &Needed = Seen.Result;
  Needed.Bytes =
      SaturatingAdd<uint64_t>(Bad.Address.offset().value_or(0), Bad.Bytes);
  if (!Launch)
    return Needed;
  auto [X, Y, Z] = shapeOf(Launch->Block);
  if (!is_contained(Launch->Block, std::nullopt))
    Needed.Threads = X * Y * Z;
  Needed.AtLeast = !Needed.Threads;
  uint64_t Floor = MeasuringBudget - std::min(MeasuringBudget, MeasuringSteps);
  // The last threads usually go furthest.
  for (uint64_t N = X * Y * Z; N--;) {
    Outcome Ran =
        V.Threads.run(R.F, nthThread(Bad.By, N), Seen, MeasuringBudget - Floor);
    spend(MeasuringBudget, Ran);
    Needed.SkippedCode |= Ran.SkippedCode;
    if (Ran.OutOfSteps) {
      Needed.AtLeast = true;
      break;
    }
  }
  return Needed;
}

void AccessChecker::report(const Judge &J, const LaunchFact *Launch) {
  bool BlamedLaunch = false;
  for (const BadAccess &Bad : make_second_range(J.Found)) {
    bool Overruns = Bad.K == BadAccess::PastEnd;
    bool InLaterBlock = Bad.By.BlockIdx[0] && Bad.By.BlockIdx != Dim3{0, 0, 0};
    bool ByBlock = Overruns && InLaterBlock && (Bad.Address.Taints & Grows);
    if (ByBlock || !Overruns)
      V.Faulty.insert(&R.F);
    if (Overruns && !ByBlock && Bad.Address.Var->K == SharedVariable::Dynamic) {
      if (!std::exchange(BlamedLaunch, true))
        V.Diags.report(
            describeLaunchSize(Bad, measure(Bad, Launch), *Launch, R.F));
    } else if (Reported.insert(Bad.What).second || Bad.Caller) {
      V.Diags.report(
          ByBlock
              ? describeBlockIndex(Bad, Launch)
              : describeAccess(Bad, measure(Bad, Overruns ? Launch : nullptr),
                               Launch));
    }
  }
}

/// CUDA refuses any other before a thread runs.
static bool hasValidShape(const LaunchFact &Launch) {
  auto [X, Y, Z] = shapeOf(Launch.Block);
  uint64_t Count = SaturatingMultiply(SaturatingMultiply(X, Y), Z);
  return Count && Count <= 1024 && !is_contained(Launch.Grid, Fixed(0));
}

void AccessChecker::check() {
  // Further instances of a template have news only where sizes are constant.
  bool IsAmongFirst = V.isWorthAnother(Check::BlockIndex, locate(R.F));
  Judge General(R, nullptr);
  Thread Any;
  Any.Undecided = Arms::Afresh;
  if (IsAmongFirst ||
      R.variables(SharedVariable::Dynamic).size() != R.Reached.Variables.size())
    run(General, Any);
  unsigned Taints = 0;
  if (isKernel(R.F) && IsAmongFirst)
    Taints = run(General, firstThread(nullptr)).Taints;
  report(General, nullptr);

  if (R.Launches.empty() && (Taints & FromBlock))
    checkFarBlock(nullptr);
  std::set<std::tuple<Dim3, Dim3, Fixed, std::vector<Fixed>>> Harmless;
  for (const LaunchFact *L : R.Launches) {
    auto Sizes = std::tuple(L->Grid, L->Block, L->Bytes, L->Arguments);
    if (!hasValidShape(*L) || Harmless.count(Sizes) ||
        (!IsAmongFirst && !L->Block[0] && !L->Bytes))
      continue;
    // Each launch gets a fair try, however much the ones before it took.
    Budget = std::max(Budget, V.ThreadSteps / 2);
    if (checkLaunch(*L))
      Harmless.insert(Sizes);
    if (IsAmongFirst && is_contained(L->Grid, std::nullopt) &&
        !L->GridMayBeBounded)
      checkFarBlock(L);
  }
}

void smemguard::checkAccesses(Verifier &V, const Root &R) {
  auto Enabled = [&](Check C) { return V.Diags.isEnabled(C); };
  if (!R.Reached.Variables.empty() &&
      any_of(ArrayRef{Check::OutOfBounds, Check::Misaligned, Check::BlockIndex,
                      Check::Subobject, Check::LaunchSize},
             Enabled))
    AccessChecker(V, R).check();
}
