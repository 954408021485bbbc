//===- Formula.h - Sizes in terms of the program's variables ----*- C++ -*-===//
//
// What a launch gives and what a kernel needs are written in the same terms, so
// that one can be put in the other's names. Arithmetic does not wrap.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_IR_FORMULA_H
#define SMEMGUARD_IR_FORMULA_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SetVector.h"
#include <optional>
#include <string>
#include <vector>

namespace smemguard {

/// A term's place in its Formulas. Nothing is known of term 0.
using TermId = unsigned;

struct Term {
  enum Kind : unsigned {
    /// Value. It has a Name if it is the size of that type.
    Number,
    /// Some number, called Name. Operands are what it was made from, in a way
    /// that is not known.
    Variable,
    /// The same for a truth value or a choice, which is no size.
    Flag,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    And,
    Or,
    Xor,
    Less,
    Equal,
    Min,
    Max,
    Select,
  };
  Kind K = Flag;
  /// Earlier terms.
  std::vector<TermId> Operands;
  int64_t Value = 0;
  /// For an operation, that of the first variable that held it.
  std::string Name;
  /// How many terms it has when written out in full.
  unsigned Size = 1;
};

struct Formulas {
  using Result = std::optional<int64_t>;

  const Term &operator[](TermId Id) const { return Terms[Id]; }
  TermId number(int64_t Value, std::string Type = "");
  TermId add(Term T);
  /// A Variable stands for a result that would be too long to write out.
  TermId apply(Term::Kind K, std::vector<TermId> Operands);
  /// Copies a term of \p From, with what \p Replace gives for each Variable and
  /// Flag.
  TermId copy(const Formulas &From, TermId Id,
              llvm::function_ref<TermId(TermId)> Replace);

  Result evaluate(TermId Id,
                  llvm::function_ref<Result(TermId)> OfVariable) const;
  Result constant(TermId Id) const;
  /// The terms of kind \p K in \p Id. With \p Hidden, those that its variables
  /// were made from as well.
  llvm::SmallSetVector<TermId, 4> find(TermId Id, Term::Kind K,
                                       bool Hidden = false) const;
  /// Whether it could have been made by add().
  bool isWellFormed() const;

  std::vector<Term> Terms{1};
};

} // namespace smemguard

#endif
