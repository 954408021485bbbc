//===- HostMemory.h - What the host's variables hold ------------*- C++ -*-===//

#ifndef SMEMGUARD_FRONTEND_HOSTMEMORY_H
#define SMEMGUARD_FRONTEND_HOSTMEMORY_H

#include "smemguard/IR/Formula.h"
#include "clang/AST/Expr.h"
#include <map>
#include <set>

namespace smemguard {

/// A variable, or a member, element or pointee of one.
struct HostPlace {
  /// Starts with that of any place that holds it.
  std::string Key;
  /// As the source would spell it.
  std::string Name;

  static HostPlace of(const clang::VarDecl &Var);
  HostPlace part(llvm::StringRef Path) const;
  HostPlace pointee() const;
  /// Whether any code, and not only its own function's, may change it.
  bool isOpen() const { return Key.front() == '*'; }
};

/// A number in a value: the value itself, or a member such as ".block.x".
struct HostField {
  std::string Path;
  clang::QualType Type;
  uint64_t Offset;
};
/// Only the first few of a large struct.
std::vector<HostField> fieldsOf(const clang::ASTContext &Ctx,
                                clang::QualType Type);

/// By HostField::Path. Nothing is known of a field that is missing.
using HostValue = std::map<std::string, TermId>;

/// A place that holds no term gets a new variable when it is read. So to forget
/// is always safe: it can only hide that two values are the same.
class HostMemory {
public:
  HostValue read(const clang::ASTContext &Ctx, const HostPlace &Place,
                 clang::QualType Type, Formulas &Pool);
  void write(const HostPlace &Place, const HostValue &Value);
  void forget(const HostPlace &Place) { forget(Place.Key); }
  /// Code that we do not see may change \p Place from now on.
  void escape(const HostPlace &Place) { Escaped.insert(Place.Key); }
  void forgetEscaped();
  /// Forgets the open places too.
  void forgetOpen();
  void forgetAll() { Held.clear(); }
  /// Goes back to what \p Earlier held. What has escaped since stays so.
  void restore(const HostMemory &Earlier) { Held = Earlier.Held; }
  /// Makes this hold what it does if \p Test does, and else what \p Other does.
  void merge(const HostMemory &Other, TermId Test, Formulas &Pool);

private:
  void forget(const std::string &Key);

  std::map<std::string, TermId> Held;
  std::set<std::string> Escaped;
};

/// Whether a value of \p Type chooses, and does not count.
inline bool isFlag(clang::QualType Type) {
  return Type->isBooleanType() || Type->isEnumeralType();
}

} // namespace smemguard

#endif
