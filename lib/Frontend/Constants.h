//===- Constants.h - Host expressions that always have one value *- C++ -*-===//

#ifndef SMEMGUARD_FRONTEND_CONSTANTS_H
#define SMEMGUARD_FRONTEND_CONSTANTS_H

#include "smemguard/IR/SourceFacts.h"
#include "clang/AST/Expr.h"

namespace smemguard {

/// Folds what C++ does not call constant as well: local variables that never
/// change, and the parameters of one given call.
class ConstantFolder {
public:
  explicit ConstantFolder(const clang::ASTContext &Ctx) : Ctx(Ctx) {}

  /// Takes parameters to be the arguments of \p Call, or unknown if it is null.
  void bind(const clang::CallExpr *Call) { Bound = Call; }

  /// Sign-extended, if the type is signed. The variables that \p Entered
  /// declares have their first values.
  Fixed number(const clang::Expr &E, const clang::ForStmt *Entered = nullptr);
  std::array<Fixed, 3> dim3(const clang::Expr &E);
  /// The function that \p E names or holds the address of.
  const clang::FunctionDecl *function(const clang::Expr &E);

private:
  std::optional<llvm::APSInt> integer(const clang::Expr &E);
  std::array<Fixed, 3> sizes(const clang::Expr &E);
  std::optional<llvm::APSInt> binary(const clang::BinaryOperator &Op);
  const clang::Expr *definition(const clang::Expr &E);
  void findChanges(const clang::Stmt &Body);

  const clang::ASTContext &Ctx;
  const clang::CallExpr *Bound = nullptr;
  const clang::DeclStmt *Fresh = nullptr;
  /// Left for the expression in hand; variables may be defined in a cycle, or
  /// each by two uses of the last.
  unsigned Lookups = 0;
  llvm::DenseSet<const clang::Decl *> Scanned, Changed;
};

} // namespace smemguard

#endif
