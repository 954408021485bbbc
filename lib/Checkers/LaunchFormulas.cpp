//===- LaunchFormulas.cpp - Launches that are short whatever the sizes ----===//
//
// Puts numbers in the host's variables, and runs the kernel's threads. One set
// of sizes that fits clears the launch, so a correct one costs a single try. A
// size that has no visible relation to the others is cleared by being made
// large or small on its own.
//
//===----------------------------------------------------------------------===//

#include "Judge.h"
#include "ShortLaunch.h"
#include "smemguard/Support/Debug.h"

#define DEBUG_TYPE "verify"

using namespace llvm;
using namespace smemguard;

/// Past the largest block, whatever it is divided by.
static constexpr int64_t Huge = 1 << 22, Large = 2048;
/// A launch that looks short gets these steps, beyond the unit's budget.
static constexpr uint64_t StepsForSuspect = 1500000;

namespace {

class Search {
public:
  Search(Verifier &V, const Root &R, const LaunchFact &Launch)
      : V(V), R(R), Launch(Launch), Sizes(R, &Launch, /*Invent=*/false) {}
  std::optional<Finding> run();

  bool HasFormula = false;

private:
  using Input = Sampler::Input;
  using Choice = function_ref<int64_t(const Input &)>;

  std::optional<Trial> measure(Choice ValueOf);
  bool clears(Choice ValueOf, bool Tiny = false);
  void pinProblemSizes(int64_t Usual);
  bool anySizesFit(int64_t Usual);

  Verifier &V;
  const Root &R;
  const LaunchFact &Launch;
  Sampler Sizes;
  uint64_t SuspectBudget = StepsForSuspect;
  std::set<decltype(Sample().key())> Tried;
  /// The variable that every trial so far has overrun, and those trials.
  const SharedVariable *Overrun = nullptr;
  std::vector<Trial> Short;
};

} // namespace

std::optional<Trial> Search::measure(Choice ValueOf) {
  std::optional<Sample> S = Sizes.at(ValueOf);
  if (!S)
    return std::nullopt;
  Trial T{std::move(*S)};
  Judge J(R, &T.Sizes.Launch);
  uint64_t &From = Overrun ? SuspectBudget : V.FormulaSteps;
  uint64_t Budget =
      std::min(From, V.ThreadSteps * (Overrun && V.Opts.Thorough ? 4 : 2));
  From -= Budget;
  exploreBlock(V, R, J, T.Sizes.thread(0), Budget,
               /*Between=*/V.Opts.Thorough);
  // Look harder before these sizes clear a suspect.
  if (Overrun && !V.Opts.Thorough && J.Found.empty())
    exploreBlock(V, R, J, T.Sizes.thread(0), Budget, /*Between=*/true);
  From += Budget;
  T.Unfinished = J.Unfinished;
  for (const BadAccess &Bad : make_second_range(J.Found)) {
    const SharedVariable *Var = Bad.Address.Var;
    bool Dynamic = Var->K == SharedVariable::Dynamic;
    // A static array may well be meant for smaller arguments alone.
    if (!T.Bad && Bad.K == BadAccess::PastEnd &&
        (Dynamic || (V.Opts.Thorough && !(Bad.Address.Taints & Guessed))) &&
        (!Overrun || Var == Overrun || (Dynamic && Overrun->K == Var->K)))
      T.Bad = Bad;
  }
  const SharedVariable *Var = T.Bad ? T.Bad->Address.Var : Overrun;
  T.Needed = J.Farthest.lookup(
      Var && Var->K != SharedVariable::Dynamic ? Var : nullptr);
  return T;
}

/// Whether these sizes show that the launch can be right.
bool Search::clears(Choice ValueOf, bool Tiny) {
  std::optional<Sample> S = Sizes.at(ValueOf);
  if (!S || !Tried.insert(S->key()).second)
    return false;
  Trial T = *measure(ValueOf);
  if (T.Bad) {
    Overrun = T.Bad->Address.Var;
    Short.push_back(std::move(T));
    return false;
  }
  LLVM_DEBUG(dbgs() << "  " << Launch.Loc.str() << ": blocks of "
                    << triple(T.Sizes.Launch.Block) << " use " << T.Needed
                    << " of " << T.Sizes.Launch.Bytes << " bytes\n");
  if (!Overrun || !SuspectBudget || Overrun->K != SharedVariable::Dynamic ||
      !T.Sizes.Launch.Bytes)
    return true;
  // Sizes so small that the memory goes unused show nothing. Nor do those so
  // large that a loop is still on its way to the end.
  if (!T.Needed)
    return !Tiny;
  return !T.Unfinished || *T.Sizes.Launch.Bytes < Large ||
         T.Needed <= Short.front().Needed;
}

/// A launch with a block for each part of a problem is meant to fill a block,
/// and so is one whose bytes go by its threads. So the problem's size is kept
/// large, if all that the kernel does is to guard by it.
void Search::pinProblemSizes(int64_t Usual) {
  bool ByThreads =
      any_of(Sizes.Inputs, [](auto &In) { return In.InBytes && In.Axis; });
  for (Input &One : Sizes.Inputs) {
    if (!One.InArguments || One.InBytes || One.Axis || One.Pinned ||
        !(ByThreads ||
          (One.InGrid && !is_contained(Sizes.Formula.Grid, One.Id))))
      continue;
    auto With = [&](int64_t Size) {
      return measure(
          [&](const Input &In) { return &In == &One ? Size : Usual; });
    };
    std::optional<Trial> A = With(Large), B = With(2 * Large);
    if (A && B && A->Bad && A->Needed == B->Needed && !B->Unfinished)
      One.Pinned = Large;
  }
}

bool Search::anySizesFit(int64_t Usual) {
  // With 1, any product would fit, and with 2, a sum that stands for one.
  auto Least = [](const Input &In) { return In.InBytes ? 4 : 2; };
  if (clears(Least, /*Tiny=*/true) ||
      clears([](auto &In) { return In.InBytes ? 3 : 2; }, /*Tiny=*/true))
    return true;
  for (int64_t Size : {8, 32, 256, 1024})
    if (clears([&](auto &) { return Size; }) ||
        clears([&](auto &In) { return In.Axis ? Usual : Size; }) ||
        clears([&](auto &In) { return In.Axis == 0U ? Size : Least(In); },
               true))
      return true;
  for (int64_t Size : {int64_t(32), Large, 32 * Large, Huge})
    if (clears([&](auto &In) { return In.InBytes ? Size : Least(In); }, true) ||
        clears(
            [&](auto &In) { return In.InBytes && !In.Axis ? Size : Usual; }) ||
        clears(
            [&](auto &In) { return In.InBytes && !In.Axis ? Size : Least(In); },
            true))
      return true;
  for (const Input &One : Sizes.Inputs) {
    if (!One.InBytes && !One.Axis && !One.InArguments)
      continue;
    auto Alone = [&](int64_t Size, bool OthersLeast) {
      return clears(
          [&](const Input &In) {
            return &In == &One ? Size : OthersLeast ? Least(In) : Usual;
          },
          /*Tiny=*/OthersLeast || Size < Usual);
    };
    if (Alone(Least(One), false) ||
        ((One.InBytes || One.Axis) &&
         (Alone(Usual, true) || Alone(1024, true))) ||
        (One.InBytes && Alone(Huge, true)))
      return true;
  }
  return false;
}

std::optional<Finding> Search::run() {
  if (all_of(Sizes.Inputs, [](const Input &In) {
        return !In.InBytes && !In.Axis && !In.InArguments;
      }))
    return std::nullopt;
  // The first sizes that the guards allow, for a block of any shape.
  for (int64_t Usual : {64, 16, 8, 256, 1024, 4}) {
    auto Choose = [&](const Input &In) {
      return In.InGrid && !In.InBytes && !In.Axis && !Overrun ? Large : Usual;
    };
    if (!Sizes.at(Choose))
      continue;
    if (clears(Choose))
      return std::nullopt;
    pinProblemSizes(Usual);
    if (clears(Choose) || anySizesFit(Usual))
      return std::nullopt;
    // A fixed number of bytes has no visible relation to a need that varies.
    if ((Overrun->K != SharedVariable::Dynamic || Launch.Bytes.value_or(0)) &&
        any_of(Short, [&](auto &T) { return T.Needed != Short.back().Needed; }))
      return std::nullopt;
    if (Overrun->K == SharedVariable::Dynamic)
      return describeShortLaunch(V, R, Launch, Short, HasFormula);
    const Trial &T = Short.front();
    Finding F = describeAccess(
        *T.Bad, {uint64_t(*T.Bad->Address.offset()) + T.Bad->Bytes},
        &T.Sizes.Launch);
    F.Notes.insert(std::prev(F.Notes.end()),
                   {Launch.Loc, "so it is with all the other sizes tried"});
    return F;
  }
  return std::nullopt;
}

std::vector<Finding> smemguard::checkFormulas(Verifier &V, const Root &R) {
  std::vector<Finding> Found;
  bool HasDynamic = !R.variables(SharedVariable::Dynamic).empty() &&
                    V.Diags.isEnabled(Check::LaunchSize);
  if (!HasDynamic && (!V.Opts.Thorough || R.Reached.Variables.empty()))
    return Found;
  for (const LaunchFact *Launch : R.Launches)
    if (V.FormulaSteps && V.isWorthAnother(Check::LaunchSize, Launch->Loc) &&
        none_of(Found,
                [&](auto &F) { return F.Loc.str() == Launch->Loc.str(); }))
      if (Search S(V, R, *Launch); std::optional<Finding> F = S.run()) {
        if (S.HasFormula)
          V.Diags.report(*F);
        Found.push_back(std::move(*F));
      }
  return Found;
}
