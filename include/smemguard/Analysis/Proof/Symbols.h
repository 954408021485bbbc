//===- Symbols.h - Integers as polynomials, and facts about them *- C++ -*-===//
//
// A value becomes a polynomial over atoms as far as its arithmetic is known not
// to wrap. An atom is a value that is not taken apart, or a function of
// polynomials; either way it stands for a mathematical integer.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_ANALYSIS_PROOF_SYMBOLS_H
#define SMEMGUARD_ANALYSIS_PROOF_SYMBOLS_H

#include "smemguard/Analysis/Proof/Interval.h"
#include "smemguard/Analysis/Proof/Polynomial.h"
#include "smemguard/Analysis/Proof/Ranges.h"
#include <deque>
#include <map>

namespace smemguard {

struct Atom {
  enum Kind {
    Signed,    ///< V, read as signed.
    Unsigned,  ///< V, read as unsigned.
    Quotient,  ///< floor(A / B), for B >= 1.
    Remainder, ///< A - B * floor(A / B).
    Maximum,   ///< max(A, B).
    Ones,      ///< The least 2^n - 1 that is at least A, for 0 <= A < 2^31.
  };
  Kind K;
  llvm::Value *V = nullptr;
  Polynomial A, B;
  Interval Range;
  bool Uniform = false;
  /// Whether a uniform atom differs from block to block.
  bool ByBlock = false;
  /// The position of the last value that it depends on.
  unsigned Position = 0;
  /// How many atoms it has when written out in full.
  unsigned Size = 1;

  /// Whether it is max(-a, -b), which people write as -min(a, b).
  bool isMinimum() const;
};

class Symbols {
public:
  Symbols(const ProofContext &Ctx, const Ranges &Numeric)
      : Ctx(Ctx), Numeric(Numeric) {}

  const Atom &operator[](AtomId Id) const { return Atoms[Id - 1]; }
  Interval range(const Polynomial &P) const {
    return range(P, [&](AtomId A) { return (*this)[A].Range; });
  }
  static Interval range(const Polynomial &P,
                        llvm::function_ref<Interval(AtomId)> RangeOf);
  bool isUniform(const Polynomial &P) const;

  /// What \p P comes to if the atoms that are values are as \p OfValue says.
  Interval evaluate(const Polynomial &P,
                    llvm::function_ref<Interval(const Atom &)> OfValue) const;

  /// Equal to \p V read as signed, wherever V is available.
  Polynomial exact(llvm::Value *V);
  /// Equal to \p V read as unsigned, at \p P.
  Polynomial exactUnsigned(llvm::Value *V, Point P);
  /// Equal to \p V but for multiples of two to the power of its width.
  Polynomial modular(llvm::Value *V) { return form(V).P; }

  Polynomial quotient(const Polynomial &A, const Polynomial &B);
  Polynomial remainder(const Polynomial &A, const Polynomial &B);
  Polynomial maximum(const Polynomial &A, const Polynomial &B);
  Polynomial ones(const Polynomial &A);

private:
  struct Form {
    Polynomial P;
    bool Exact;
  };
  Form form(llvm::Value *V);
  std::optional<Form> takeApart(llvm::Instruction &I);
  std::optional<Polynomial> byStage(llvm::Instruction &I);
  Polynomial rejoin(Polynomial P);
  Form combine(llvm::Instruction &I, unsigned Opcode, llvm::Value *L,
               llvm::Value *R, Point Here);
  Polynomial valueAtom(llvm::Value *V, Atom::Kind K);
  Polynomial derivedAtom(Atom::Kind K, const Polynomial &A,
                         const Polynomial &B);

  const ProofContext &Ctx;
  const Ranges &Numeric;
  std::deque<Atom> Atoms;
  llvm::DenseMap<llvm::Value *, Form> Forms;
  llvm::DenseMap<std::pair<llvm::Value *, unsigned>, AtomId> ValueAtoms;
  std::map<std::tuple<Atom::Kind, Polynomial, Polynomial>, AtomId> DerivedAtoms;
  unsigned Depth = 0;
};

} // namespace smemguard

#endif
