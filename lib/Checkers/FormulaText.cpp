//===- FormulaText.cpp - Formulas as CUDA spells them ---------------------===//

#include "smemguard/Checkers/Need.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"
#include <map>

using namespace llvm;
using namespace smemguard;

/// The coefficient of each product of factors.
using Sum = std::map<std::vector<std::string>, int64_t>;

static constexpr size_t MaxProducts = 24;

static void addTo(Sum &S, std::vector<std::string> Factors, int64_t Times) {
  sort(Factors);
  if (!(S[Factors] = int64_t(uint64_t(S[Factors]) + Times)))
    S.erase(Factors);
}

static std::string spell(const Sum &S) {
  auto Products = to_vector(make_pointer_range(S));
  sort(Products, [](auto *A, auto *B) {
    return std::tuple(A->second > 0, A->first.size(), B->first) >
           std::tuple(B->second > 0, B->first.size(), A->first);
  });
  std::string Text;
  for (const auto &[Factors, Times] : make_pointee_range(Products)) {
    std::vector<std::string> All = Factors;
    if (AbsoluteValue(Times) != 1 || All.empty())
      All.insert(All.begin(), utostr(AbsoluteValue(Times)));
    Text += Text.empty() ? (Times < 0 ? "-" : "") : Times < 0 ? " - " : " + ";
    Text += join(All, " * ");
  }
  return Text.empty() ? "0" : Text;
}

static std::string operand(const Sum &S) {
  bool IsOne =
      S.size() == 1 && S.begin()->first.size() + (S.begin()->second != 1) <= 1;
  return IsOne || S.empty() ? spell(S) : "(" + spell(S) + ")";
}

static Sum expand(const Formulas &Terms, TermId Id);

static Sum expandOperation(const Formulas &Terms, TermId Id) {
  const Term &T = Terms[Id];
  Sum Result;
  auto Factor = [](std::string Text) { return Sum{{{std::move(Text)}, 1}}; };
  if (Formulas::Result Value = Terms.constant(Id)) {
    addTo(Result, {}, *Value);
    return Result;
  }
  if (T.K <= Term::Flag)
    return Factor(T.Name.empty() ? "..." : T.Name);
  Sum A = expand(Terms, T.Operands[0]), B = expand(Terms, T.Operands[1]);
  Formulas::Result By = Terms.constant(T.Operands[1]);
  bool Scales = T.K == Term::Shl && By >= 0 && By < 32;
  if (Scales)
    B = {{{}, int64_t(1) << *By}};
  if (T.K == Term::Add || T.K == Term::Sub) {
    for (const auto &[Factors, Times] : B)
      addTo(A, Factors, T.K == Term::Add ? Times : int64_t(-uint64_t(Times)));
    return A;
  }
  if ((T.K == Term::Mul || Scales) && A.size() * B.size() <= MaxProducts) {
    for (const auto &[Left, M] : A)
      for (const auto &[Right, N] : B) {
        std::vector<std::string> Factors = Left;
        append_range(Factors, Right);
        addTo(Result, Factors, int64_t(uint64_t(M) * N));
      }
    return Result;
  }
  if (T.K == Term::Div && By > 0 &&
      all_of(A, [&](auto &Product) { return Product.second % *By == 0; })) {
    for (auto &Product : A)
      Product.second /= *By;
    return A;
  }
  if (T.K == Term::Min || T.K == Term::Max)
    return A == B ? A
                  : Factor((T.K == Term::Min ? "min(" : "max(") + spell(A) +
                           ", " + spell(B) + ")");
  if (T.K == Term::Select)
    return Factor("(" + spell(A) + " ? " + spell(B) + " : " +
                  spell(expand(Terms, T.Operands[2])) + ")");
  static constexpr const char *Signs[] = {" * ", " / ", " % ", " << ", " >> ",
                                          " & ", " | ", " ^ ", " < ",  " == "};
  return Factor("(" + operand(A) + Signs[Scales ? 0 : T.K - Term::Mul] +
                operand(B) + ")");
}

/// What is rounded or chosen is better known by its variable's name.
static Sum expand(const Formulas &Terms, TermId Id) {
  Sum Whole = expandOperation(Terms, Id);
  bool Plain = all_of(make_first_range(Whole), [](const auto &Factors) {
    return none_of(Factors, [](StringRef Text) { return Text.contains(' '); });
  });
  return Plain || Terms[Id].Name.empty() ? Whole : Sum{{{Terms[Id].Name}, 1}};
}

std::string smemguard::describe(const Formulas &Terms, TermId Id) {
  return spell(expand(Terms, Id));
}
