//===- Samples.cpp - A launch with numbers for its variables --------------===//

#include "Samples.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace smemguard;

uint64_t Sample::threads() const {
  return product_of(shapeOf(Launch.Block), uint64_t(1));
}

Thread Sample::thread(uint64_t N) const {
  Thread T = nthThread(firstThread(&Launch), N);
  T.More = Arguments;
  T.GuessedGrid = GuessedGrid;
  return T;
}

Formulas::Result Sample::evaluate(const Formulas &Terms, TermId Id) const {
  return Terms.evaluate(Id, [&](TermId Variable) {
    return Variable < Values.size() ? Values[Variable] : std::nullopt;
  });
}

bool Sampler::usesAxis(unsigned Axis) const {
  return any_of(std::array{"tid.", "ntid."}, [&](StringRef Name) {
    const Function *Read = R.F.getParent()->getFunction(
        ("llvm.nvvm.read.ptx.sreg." + Name + Twine("xyz"[Axis])).str());
    return Read && any_of(Read->users(), [&](const User *U) {
             const auto *I = dyn_cast<Instruction>(U);
             return I && R.Reached.Functions.contains(
                             const_cast<Function *>(I->getFunction()));
           });
  });
}

void Sampler::invent() {
  Formulas &Terms = Formula.Terms;
  auto IsOpen = [&](TermId Id) {
    return !Terms.constant(Id) && !Terms.find(Id, Term::Flag).empty();
  };
  SmallVector<uint64_t, 3> Required = blockDimensions(R.F, "nvvm.reqntid");
  for (unsigned D : {0, 1, 2})
    if (IsOpen(Formula.Block[D]))
      Formula.Block[D] =
          Required.empty()
              ? Terms.add({Term::Variable})
              : Terms.number(D < Required.size() ? Required[D] : 1);
  for (const Argument &Parameter : R.F.args()) {
    unsigned N = Parameter.getArgNo(),
             Bits = Parameter.getType()->getScalarSizeInBits();
    if (Parameter.getType()->isIntegerTy() && Bits >= 32 && Bits <= 64 &&
        !(Launch && N < Launch->Arguments.size() && Launch->Arguments[N]) &&
        none_of(Formula.Arguments, [&](auto &A) { return A.Number == N; }))
      Formula.Arguments.push_back({N, 0, Bits, Terms.add({Term::Variable})});
  }
}

/// Takes the hint from a guard such as `threads == 512`.
void Sampler::pin(TermId Guard) {
  const Formulas &Terms = Formula.Terms;
  const Term &T = Terms[Guard];
  if (T.K == Term::Select && Terms.constant(T.Operands[2]) == 0) {
    pin(T.Operands[0]);
    pin(T.Operands[1]);
  }
  if (T.K != Term::Equal)
    return;
  if (const Term &Inner = Terms[T.Operands[0]];
      Inner.K == Term::Equal && Terms.constant(T.Operands[1]) == 0 &&
      Terms.constant(Inner.Operands[1]) == 0)
    pin(Inner.Operands[0]);
  for (Input &In : Inputs)
    for (unsigned Side : {0, 1})
      if (In.Id == T.Operands[Side] && !In.Pinned)
        In.Pinned = Terms.constant(T.Operands[1 - Side]);
}

Sampler::Sampler(const Root &R, const LaunchFact *Launch, bool Invent)
    : R(R), Launch(Launch), Invents(Invent) {
  if (Launch)
    Formula = Launch->Formula;
  Formulas &Terms = Formula.Terms;
  // Facts of version 3 have constants alone.
  for (unsigned D : {0, 1, 2})
    if (Launch && !Formula.Block[D] && Launch->Block[D])
      Formula.Block[D] = Terms.number(*Launch->Block[D]);
  if (Invent)
    invent();

  auto ForEachInput = [&](TermId Id, bool Hidden, auto Note) {
    for (TermId Variable : Terms.find(Id, Term::Variable, Hidden)) {
      auto It = find_if(Inputs, [&](Input &In) { return In.Id == Variable; });
      Note(It == Inputs.end() ? Inputs.emplace_back(Input{Variable}) : *It);
    }
  };
  ForEachInput(Formula.Bytes, false, [](Input &In) { In.InBytes = true; });
  for (unsigned D : {2, 1, 0}) {
    ForEachInput(Formula.Block[D], false, [&](Input &In) {
      In.Axis = D;
      In.Pinned.reset();
      if (D && In.Id == Formula.Block[D] && !usesAxis(D))
        In.Pinned = 1;
    });
    ForEachInput(Formula.Grid[D], true, [](Input &In) { In.InGrid = true; });
  }
  for (const LaunchFormula::Argument &A : Formula.Arguments)
    ForEachInput(A.Value, false, [](Input &In) { In.InArguments = true; });
  for (TermId Guard : Formula.Guards)
    pin(Guard);
}

std::optional<Sample>
Sampler::at(function_ref<int64_t(const Input &)> ValueOf) const {
  const Formulas &Terms = Formula.Terms;
  Sample S;
  S.Values.resize(Terms.Terms.size());
  for (const Input &In : Inputs)
    S.Values[In.Id] = In.Pinned ? *In.Pinned : ValueOf(In);
  for (TermId Guard : Formula.Guards) {
    Formulas::Result Holds = S.evaluate(Terms, Guard);
    // A test that cannot be read may allow just the sizes that are not tried.
    auto Hides = [&](TermId Id) {
      return !S.Values[Id] && any_of(Terms[Id].Operands,
                                     [&](TermId In) { return S.Values[In]; });
    };
    if (Holds ? !*Holds
              : !Invents && any_of(Terms.find(Guard, Term::Flag), Hides))
      return std::nullopt;
  }

  bool Valid = true;
  auto Size = [&](TermId Id, int64_t Least, int64_t Most) -> Fixed {
    Formulas::Result Value = S.evaluate(Terms, Id);
    Valid &= !Value || (Least <= *Value && *Value <= Most);
    return Value;
  };
  S.Launch.Bytes = Size(Formula.Bytes, 0, INT64_MAX);
  for (unsigned D : {0, 1, 2}) {
    S.Launch.Block[D] = Size(Formula.Block[D], 1, D == 2 ? 64 : 1024);
    S.Launch.Grid[D] = Size(Formula.Grid[D], 1, INT64_MAX);
    S.GuessedBlock |= !Terms.constant(Formula.Block[D]);
    S.GuessedGrid |= !Terms.constant(Formula.Grid[D]);
  }
  SmallVector<uint64_t, 3> Most = blockDimensions(R.F, "nvvm.maxntid");
  if (!Valid || S.threads() > 1024 ||
      (!Most.empty() && S.threads() > product_of(Most, uint64_t(1))))
    return std::nullopt;
  if (Launch) {
    S.Launch.Loc = Launch->Loc;
    S.Launch.Caller = Launch->Caller;
    S.Launch.Arguments = Launch->Arguments;
  }
  for (const LaunchFormula::Argument &A : Formula.Arguments)
    if (Formulas::Result Value = S.evaluate(Terms, A.Value);
        Value && (isIntN(A.Bits, *Value) || isUIntN(A.Bits, *Value)))
      S.Arguments.push_back(
          {A.Number, A.Offset, A.Bits, *Value, !Terms.constant(A.Value)});
  return S;
}
