//===- Polynomial.cpp - Polynomials over numbered atoms -------------------===//

#include "smemguard/Analysis/Proof/Polynomial.h"
#include "llvm/Support/MathExtras.h"
#include <numeric>

using namespace llvm;
using namespace smemguard;

static constexpr unsigned MaxTerms = 12;

Polynomial Polynomial::invalid() {
  Polynomial P;
  P.Valid = false;
  return P;
}

int64_t Polynomial::coefficient(Monomial M) const {
  const auto *It = find_if(Terms, [&](const Term &T) { return T.Atoms == M; });
  return It == Terms.end() ? 0 : It->Coefficient;
}

std::optional<int64_t> Polynomial::asConstant() const {
  if (!Valid || (!Terms.empty() && Terms.back().Atoms[0]))
    return std::nullopt;
  return constantTerm();
}

SmallVector<AtomId, 8> Polynomial::atoms() const {
  SmallVector<AtomId, 8> Found;
  for (const Term &T : Terms)
    for (AtomId A : T.Atoms)
      if (A && !is_contained(Found, A))
        Found.push_back(A);
  return Found;
}

std::pair<Polynomial, Polynomial> Polynomial::split(AtomId X) const {
  Polynomial Factor, Rest;
  Factor.Valid = Rest.Valid = Valid;
  for (Term T : Terms) {
    auto *At = find(T.Atoms, X);
    if (At == T.Atoms.end()) {
      Rest.Terms.push_back(T);
      continue;
    }
    *std::move(At + 1, T.Atoms.end(), At) = 0;
    Factor.Terms.insert(lower_bound(Factor.Terms, T), T);
  }
  return {Factor, Rest};
}

std::optional<Polynomial> Polynomial::dividedBy(int64_t Divisor) const {
  Polynomial P = *this;
  for (Term &T : P.Terms) {
    if (T.Coefficient == INT64_MIN || T.Coefficient % Divisor)
      return std::nullopt;
    T.Coefficient /= Divisor;
  }
  return P;
}

Polynomial Polynomial::substitute(AtomId X, const Polynomial &By) const {
  auto [Factor, Rest] = split(X);
  return Factor * By + Rest;
}

uint64_t Polynomial::commonFactor(uint64_t With) const {
  for (const Term &T : Terms)
    if (T.Atoms[0])
      With = std::gcd(With, AbsoluteValue(T.Coefficient));
  return With;
}

Polynomial Polynomial::primitive() const {
  uint64_t Factor = commonFactor();
  return int64_t(Factor) > 1 ? floorDividedBy(Factor) : *this;
}

Polynomial Polynomial::floorDividedBy(int64_t Divisor) const {
  return variablePart().dividedBy(Divisor).value_or(invalid()) +
         divideFloorSigned(constantTerm(), Divisor);
}

Polynomial Polynomial::reduced(unsigned Bits) const {
  Polynomial P = *this;
  for (Term &T : P.Terms)
    T.Coefficient = SignExtend64(T.Coefficient, Bits);
  erase_if(P.Terms, [](const Term &T) { return !T.Coefficient; });
  return P;
}

Polynomial Polynomial::operator+(const Polynomial &P) const {
  if (!Valid || !P.Valid)
    return invalid();
  Polynomial Sum;
  const Term *L = Terms.begin(), *R = P.Terms.begin();
  while (L != Terms.end() || R != P.Terms.end()) {
    bool TakeL =
        R == P.Terms.end() || (L != Terms.end() && L->Atoms <= R->Atoms);
    Term T = TakeL ? *L++ : *R++;
    if (TakeL && R != P.Terms.end() && R->Atoms == T.Atoms &&
        AddOverflow(T.Coefficient, (R++)->Coefficient, T.Coefficient))
      return invalid();
    if (T.Coefficient)
      Sum.Terms.push_back(T);
  }
  return Sum.Terms.size() > MaxTerms ? invalid() : Sum;
}

Polynomial Polynomial::operator*(const Polynomial &P) const {
  if (!Valid || !P.Valid)
    return invalid();
  Polynomial Product;
  for (const Term &R : P.Terms) {
    // Multiplying by one monomial keeps the order.
    Polynomial Row = *this;
    for (Term &T : Row.Terms) {
      std::array<AtomId, 6> All;
      std::merge(T.Atoms.begin(), T.Atoms.end(), R.Atoms.begin(), R.Atoms.end(),
                 All.begin(), std::greater<>());
      if (All[3] || MulOverflow(T.Coefficient, R.Coefficient, T.Coefficient))
        return invalid();
      std::copy_n(All.begin(), 3, T.Atoms.begin());
    }
    Product = Product.Valid && Product.Terms.empty() ? Row : Product + Row;
  }
  return Product;
}
