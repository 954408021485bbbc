//===- Formula.cpp - Sizes in terms of the program's variables ------------===//

#include "smemguard/IR/Formula.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace llvm;
using namespace smemguard;

static constexpr unsigned MaxSize = 300;

static bool isLeaf(const Term &T) { return T.K <= Term::Flag; }

TermId Formulas::add(Term T) {
  Terms.push_back(std::move(T));
  return Terms.size() - 1;
}

TermId Formulas::number(int64_t Value, std::string Type) {
  return add({Term::Number, {}, Value, std::move(Type)});
}

TermId Formulas::apply(Term::Kind K, std::vector<TermId> Operands) {
  unsigned Size = 1;
  for (TermId Operand : Operands)
    Size += Terms[Operand].Size;
  if (Size > MaxSize)
    return add({Term::Variable, std::move(Operands), 0, "..."});
  return add({K, std::move(Operands), 0, "", Size});
}

TermId Formulas::copy(const Formulas &From, TermId Id,
                      function_ref<TermId(TermId)> Replace) {
  Term T = From[Id];
  if (T.K == Term::Number)
    return add(T);
  if (isLeaf(T))
    return Id ? Replace(Id) : 0;
  for (TermId &Operand : T.Operands)
    Operand = copy(From, Operand, Replace);
  Id = apply(T.K, T.Operands);
  if (!T.Name.empty())
    Terms[Id].Name = T.Name;
  return Id;
}

static Formulas::Result compute(Term::Kind K, int64_t A, int64_t B) {
  switch (K) {
  case Term::Add:
    return checkedAdd(A, B);
  case Term::Sub:
    return checkedSub(A, B);
  case Term::Mul:
    return checkedMul(A, B);
  case Term::Div:
  case Term::Rem:
    if (B <= 0)
      return std::nullopt;
    return K == Term::Div ? A / B : A % B;
  case Term::Shl:
  case Term::Shr:
    if (B < 0 || B > 62)
      return std::nullopt;
    return K == Term::Shl ? checkedMul(A, int64_t(1) << B) : A >> B;
  case Term::And:
    return A & B;
  case Term::Or:
    return A | B;
  case Term::Xor:
    return A ^ B;
  case Term::Less:
    return A < B;
  case Term::Equal:
    return A == B;
  default:
    return K == Term::Min ? std::min(A, B) : std::max(A, B);
  }
}

Formulas::Result
Formulas::evaluate(TermId Id, function_ref<Result(TermId)> OfVariable) const {
  const Term &T = Terms[Id];
  if (T.K == Term::Number)
    return T.Value;
  if (isLeaf(T))
    return T.K == Term::Variable ? OfVariable(Id) : std::nullopt;
  auto Operand = [&](unsigned N) {
    return evaluate(T.Operands[N], OfVariable);
  };
  Result A = Operand(0);
  if (T.K == Term::Select && A)
    return Operand(*A ? 1 : 2);
  Result B = Operand(1);
  if (T.K == Term::Select)
    return B == Operand(2) ? B : std::nullopt;
  return A && B ? compute(T.K, *A, *B) : std::nullopt;
}

Formulas::Result Formulas::constant(TermId Id) const {
  return evaluate(Id, [](TermId) { return Result(); });
}

SmallSetVector<TermId, 4> Formulas::find(TermId Id, Term::Kind K,
                                         bool Hidden) const {
  SmallSetVector<TermId, 16> Seen;
  SmallSetVector<TermId, 4> Found;
  Seen.insert(Id);
  for (size_t Next = 0; Next != Seen.size(); ++Next) {
    const Term &T = Terms[Seen[Next]];
    if (T.K == K)
      Found.insert(Seen[Next]);
    if (Hidden || !isLeaf(T))
      Seen.insert_range(T.Operands);
  }
  return Found;
}

bool Formulas::isWellFormed() const {
  for (auto [Id, T] : enumerate(Terms)) {
    uint64_t Size = 1;
    for (TermId Operand : T.Operands) {
      if (Operand >= Id)
        return false;
      Size += isLeaf(T) ? 0 : Terms[Operand].Size;
    }
    if (T.K > Term::Select || Size != T.Size || Size > MaxSize ||
        (!isLeaf(T) && T.Operands.size() != (T.K == Term::Select ? 3U : 2U)))
      return false;
  }
  return !Terms.empty() && Terms[0].K == Term::Flag;
}
