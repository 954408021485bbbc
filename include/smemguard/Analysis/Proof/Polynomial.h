//===- Polynomial.h - Polynomials over numbered atoms -----------*- C++ -*-===//

#ifndef SMEMGUARD_ANALYSIS_PROOF_POLYNOMIAL_H
#define SMEMGUARD_ANALYSIS_PROOF_POLYNOMIAL_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include <array>
#include <cstdint>
#include <optional>

namespace smemguard {

/// Atoms are numbered from 1.
using AtomId = uint32_t;
/// A product of atoms, highest first and padded with zeros; all zeros is 1.
using Monomial = std::array<AtomId, 3>;

/// A result with too many terms, too high a degree or too large a coefficient
/// is invalid, as is all that is computed from it.
class Polynomial {
public:
  struct Term {
    Monomial Atoms;
    int64_t Coefficient;
    bool operator==(const Term &T) const {
      return Atoms == T.Atoms && Coefficient == T.Coefficient;
    }
    bool operator<(const Term &T) const {
      return std::tie(Atoms, Coefficient) < std::tie(T.Atoms, T.Coefficient);
    }
  };

  Polynomial(int64_t Constant = 0) : Polynomial(Term{{}, Constant}) {}
  Polynomial(Term T) {
    if (T.Coefficient)
      Terms.push_back(T);
  }
  static Polynomial atom(AtomId A) { return Term{{A}, 1}; }
  static Polynomial invalid();

  bool isValid() const { return Valid; }
  /// Sorted by monomial, so a constant comes first.
  llvm::ArrayRef<Term> terms() const { return Terms; }
  int64_t coefficient(Monomial M) const;
  int64_t constantTerm() const { return coefficient({}); }
  Polynomial variablePart() const { return *this - constantTerm(); }
  std::optional<int64_t> asConstant() const;
  /// Each atom once.
  llvm::SmallVector<AtomId, 8> atoms() const;

  /// {A, B} such that this is A * X + B and B is free of X.
  std::pair<Polynomial, Polynomial> split(AtomId X) const;
  /// With \p By in place of \p X.
  Polynomial substitute(AtomId X, const Polynomial &By) const;
  /// The greatest common divisor of \p With and the variable part's
  /// coefficients.
  uint64_t commonFactor(uint64_t With = 0) const;
  /// If every coefficient is a multiple of \p Divisor.
  std::optional<Polynomial> dividedBy(int64_t Divisor) const;
  /// For a \p Divisor that divides every coefficient but the constant.
  Polynomial floorDividedBy(int64_t Divisor) const;
  /// Negative exactly where this is, with no common factor.
  Polynomial primitive() const;
  /// The same modulo 2^Bits, with the smallest coefficients.
  Polynomial reduced(unsigned Bits) const;

  Polynomial operator+(const Polynomial &P) const;
  Polynomial operator*(const Polynomial &P) const;
  Polynomial operator-() const { return *this * -1; }
  Polynomial operator-(const Polynomial &P) const { return *this + -P; }
  bool operator==(const Polynomial &P) const {
    return Valid && P.Valid && Terms == P.Terms;
  }
  bool operator<(const Polynomial &P) const { return Terms < P.Terms; }

private:
  llvm::SmallVector<Term, 3> Terms;
  bool Valid = true;
};

} // namespace smemguard

#endif
