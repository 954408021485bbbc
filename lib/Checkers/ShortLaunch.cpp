//===- ShortLaunch.cpp - A short launch in the host's own words -----------===//

#include "ShortLaunch.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace smemguard;

namespace {

class Explainer {
public:
  Explainer(const LaunchFact &Launch, ArrayRef<Trial> Trials)
      : Launch(Launch), L(Launch.Formula), Terms(L.Terms), Trials(Trials) {}

  void translate(const DynamicNeed &Need);
  std::string sizes() const;
  Message fix();
  bool hasFormula() const { return Needs && !Terms.constant(Needs); }

private:
  TermId hostTerm(const DynamicNeed::Input &In);
  TermId choose(TermId Id);
  /// Whether it would fit with its bytes scaled, and not by chance.
  bool fitsTimes(uint64_t Times, uint64_t Over) const;

  const LaunchFact &Launch;
  const LaunchFormula &L;
  Formulas Terms;
  ArrayRef<Trial> Trials;
  /// 0 if there is no formula that agrees with the trials.
  TermId Needs = 0;
  bool AtLeast = false;
};

} // namespace

TermId Explainer::hostTerm(const DynamicNeed::Input &In) {
  if (In.K != DynamicNeed::Input::Argument)
    return (In.K == DynamicNeed::Input::Block ? L.Block : L.Grid)[In.Number];
  for (const LaunchFormula::Argument &A : L.Arguments)
    if (A.Number == In.Number && A.Offset == In.Offset)
      return A.Value;
  return 0;
}

/// Leaves out each side of a minimum or maximum that no trial takes.
TermId Explainer::choose(TermId Id) {
  Term T = Terms[Id];
  if ((T.K != Term::Min && T.K != Term::Max) || !T.Name.empty())
    return Id;
  Id = Terms.apply(T.K, {choose(T.Operands[0]), choose(T.Operands[1])});
  for (TermId Side : Terms[Id].Operands)
    if (all_of(Trials, [&](const Trial &One) {
          return One.Sizes.evaluate(Terms, Side) ==
                 One.Sizes.evaluate(Terms, Id);
        }))
      return Side;
  return Id;
}

void Explainer::translate(const DynamicNeed &Need) {
  Needs = choose(Terms.copy(Need.Terms, Need.Bytes, [&](TermId Id) {
    auto It = Need.Inputs.find(Id);
    return It == Need.Inputs.end() ? 0 : hostTerm(It->second);
  }));
  AtLeast = !Need.Complete;
  // The prover's bound is enough, but only a thread shows that it is needed.
  auto Bound = [&](const Trial &T) {
    return uint64_t(T.Sizes.evaluate(Terms, Needs).value_or(0));
  };
  if (none_of(Trials, [&](auto &T) { return Bound(T) == T.Needed; }) ||
      any_of(Trials, [&](auto &T) { return Bound(T) < T.Needed; }))
    Needs = 0;
}

std::string Explainer::sizes() const {
  std::string Gets = describe(Terms, L.Bytes);
  if (Needs)
    return formatv("needs {0}{1} bytes, gets {2}", AtLeast ? "at least " : "",
                   describe(Terms, Needs), Gets);
  const Trial &T = Trials.front();
  std::set<std::string> Values;
  for (TermId Size : {L.Bytes, L.Block[0], L.Block[1], L.Block[2]})
    for (TermId Id : Terms.find(Size, Term::Variable))
      Values.insert(describe(Terms, Id) + " is " + itostr(*T.Sizes.Values[Id]));
  if (Values.empty())
    return formatv("needs at least {0}, gets {1}", counted(T.Needed, "byte"),
                   Gets);
  return formatv("needs at least {0} when {1}, gets {2}",
                 counted(T.Needed, "byte"), join(Values, " and "), Gets);
}

bool Explainer::fitsTimes(uint64_t Times, uint64_t Over) const {
  auto Meant = [&](const Trial &T) {
    return SaturatingMultiply(*T.Sizes.Launch.Bytes, Times) / Over;
  };
  auto Fits = [&](const Trial &T) { return Meant(T) >= T.Needed; };
  return Times > Over && Fits(Trials.front()) &&
         size_t(count_if(Trials, Fits)) * 2 > Trials.size() &&
         any_of(Trials, [&](auto &T) { return Meant(T) / 2 < T.Needed; });
}

/// The elements that \p Bad is an access to, which in a buffer of bytes only
/// the access itself can tell. The name may be empty.
static std::pair<std::string, uint64_t> elementOf(const BadAccess &Bad) {
  const Declaration &Decl = Bad.Address.Var->Decl;
  if (Decl.ElementSize > 1)
    return {Decl.ElementType, Decl.ElementSize};
  const Instruction *I = Bad.What->I;
  const Type *Ty =
      isa<StoreInst>(I) ? I->getOperand(0)->getType() : I->getType();
  return {Ty->isFloatTy()       ? "float"
          : Ty->isDoubleTy()    ? "double"
          : Ty->isIntegerTy(32) ? "int"
                                : "",
          Bad.Bytes};
}

Message Explainer::fix() {
  Message Fix{Launch.Loc, "", Launch.BytesArgument};
  if (Fix.Fix.Loc)
    Fix.Loc = Fix.Fix.Loc;
  std::string Gets = describe(Terms, L.Bytes);
  auto [Type, Size] = elementOf(*Trials.front().Bad);
  std::string SizeOf = Type.empty() ? utostr(Size) : "sizeof(" + Type + ")";
  std::map<std::string, uint64_t> Measured;
  for (TermId Id : Terms.find(L.Bytes, Term::Number))
    if (!Terms[Id].Name.empty())
      Measured["sizeof(" + Terms[Id].Name + ")"] = Terms[Id].Value;

  // Scaling may happen to make room for a part that has a size of its own.
  std::string Rest = describe(Terms, Terms.apply(Term::Sub, {Needs, L.Bytes}));
  auto Sizes = Terms.find(L.Bytes, Term::Variable);
  bool MayScale = !Needs || Sizes.empty() || any_of(Sizes, [&](TermId Id) {
    return StringRef(Rest).contains(describe(Terms, Id));
  });
  if (MayScale && Measured.empty() && fitsTimes(Size, 1)) {
    Fix.Text = formatv("{0} looks like a count of elements, but the third "
                       "launch argument is in bytes; multiply it by {1}",
                       Gets, SizeOf);
    Fix.Fix.Text += " * " + SizeOf;
    return Fix;
  }
  if (MayScale && Measured.size() == 1 && Measured.begin()->second &&
      fitsTimes(Size, Measured.begin()->second)) {
    const std::string &Wrong = Measured.begin()->first;
    Fix.Text = formatv("the launch has the wrong type: it counts with {0}, "
                       "but each element takes {1}",
                       Wrong, SizeOf);
    if (StringRef(Fix.Fix.Text).count(Wrong) == 1)
      Fix.Fix.Text.replace(Fix.Fix.Text.find(Wrong), Wrong.size(), SizeOf);
    else
      Fix.Fix = {};
    return Fix;
  }

  std::string All = Needs ? describe(Terms, Needs) : "";
  if (Gets == "0")
    Fix.Text = "the launch gives no bytes at all; ";
  else if (Needs && !StringRef(Rest).contains(" - ") && Rest[0] != '-')
    Fix.Text = formatv("the launch leaves out {0} bytes, as for {1}; ", Rest,
                       all_of(Rest, isDigit) ? "a halo or a part of fixed size"
                                             : "a halo or another part");
  Fix.Text += "pass " +
              (!Needs ? "all the bytes that the kernel uses"
                      : (AtLeast ? "at least " : "") + All) +
              " as the third launch argument";
  // A caller's names mean nothing at the launch.
  if (!Needs || AtLeast || Launch.Caller || StringRef(All).contains("..."))
    Fix.Fix = {};
  else
    Fix.Fix.Text = (Fix.Fix.Length ? "" : ", ") + All;
  return Fix;
}

Finding smemguard::describeShortLaunch(Verifier &V, const Root &R,
                                       const LaunchFact &Launch,
                                       ArrayRef<Trial> Trials,
                                       bool &HasFormula) {
  Explainer Why(Launch, Trials);
  Why.translate(V.Needs.of(R.F));
  HasFormula = Why.hasFormula();
  Finding F{Check::LaunchSize, Launch.Loc,
            formatv("launch of {0} gives {1} dynamic shared memory: {2}",
                    quoted(R.F), Launch.Bytes == 0U ? "no" : "too little",
                    Why.sizes())};
  noteCaller(F, Launch);
  const BadAccess &Bad = *Trials.front().Bad;
  F.Notes.push_back(
      {Bad.Loc, formatv("this {0} goes past the end of {1}",
                        nameOf(Bad.What->Kind), quoted(*Bad.Address.Var))});
  F.Notes.push_back(Why.fix());
  return F;
}
