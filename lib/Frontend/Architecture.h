//===- Architecture.h - Source that differs with __CUDA_ARCH__ --*- C++ -*-===//

#ifndef SMEMGUARD_FRONTEND_ARCHITECTURE_H
#define SMEMGUARD_FRONTEND_ARCHITECTURE_H

#include "clang/AST/Decl.h"
#include "clang/Lex/PPCallbacks.h"
#include <set>

namespace smemguard {

/// Watches the preprocessor at work in the user's files.
class ArchitectureTracker : public clang::PPCallbacks {
public:
  explicit ArchitectureTracker(const clang::SourceManager &SM) : SM(SM) {}

  /// Whether the host's compile, or another card's, may see \p S otherwise, or
  /// anything that it names.
  bool affects(const clang::Stmt &S);
  bool affects(const clang::Decl &D);
  /// The same, for the text of \p Source alone.
  bool touches(clang::SourceRange Source) const;

private:
  using Location = clang::SourceLocation;
  using Macro = clang::MacroDefinition;
  using Token = clang::Token;
  using Range = clang::SourceRange;

  void MacroExpands(const Token &Name, const Macro &M, Range,
                    const clang::MacroArgs *) override {
    noteUse(Name, M);
  }
  void Defined(const Token &Name, const Macro &M, Range) override {
    noteUse(Name, M);
  }
  void Ifdef(Location, const Token &Name, const Macro &M) override {
    noteUse(Name, M);
  }
  void Ifndef(Location, const Token &Name, const Macro &M) override {
    noteUse(Name, M);
  }
  void Elif(Location, Range Test, ConditionValueKind, Location If) override {
    noteTest(Test, If);
  }
  void If(Location If, Range Test, ConditionValueKind) override {
    noteTest(Test, If);
  }
  void Endif(Location End, Location If) override;

  void noteUse(const Token &Name, const Macro &M);
  void noteTest(Range Test, Location If);
  bool search(const clang::Stmt *S, const clang::Decl *D);

  const clang::SourceManager &SM;
  /// Where __CUDA_ARCH__ is used, or a macro that depends on it.
  std::set<Location> Uses;
  /// The #if groups that test such a macro, open and closed.
  std::set<Location> OpenGroups;
  std::vector<Range> Groups;
};

} // namespace smemguard

#endif
