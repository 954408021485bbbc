//===- HostRun.h - A launch's sizes in the host's own terms -----*- C++ -*-===//
//
// Goes through a host function once, from top to bottom, with formulas for
// values. Small helpers are followed, and so are the functions that launch. A
// loop forgets what it changes.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_FRONTEND_HOSTRUN_H
#define SMEMGUARD_FRONTEND_HOSTRUN_H

#include "Architecture.h"
#include "HostMemory.h"
#include "smemguard/IR/SourceFacts.h"

namespace smemguard {

/// The parts of a `<<<>>>`, or of a call of the runtime's that launches.
struct LaunchCall {
  const clang::Expr *Kernel = nullptr;
  /// Either these three, or a pointer to a cudaLaunchConfig_t.
  const clang::Expr *Grid = nullptr, *Block = nullptr, *Bytes = nullptr;
  const clang::Expr *Config = nullptr;
  /// Empty where they come as an array of addresses.
  llvm::ArrayRef<const clang::Expr *> Arguments;

  static std::optional<LaunchCall> of(const clang::CallExpr &Call);
};

class HostRun {
public:
  using Functions = llvm::DenseSet<const clang::Decl *>;

  /// Runs \p F, and those of the \p Launchers that it calls.
  HostRun(const clang::FunctionDecl &F, const Functions &Launchers,
          ArchitectureTracker &Architecture);

  /// \p Caller is the call in F that leads to \p Launch, or null if F holds it.
  std::optional<LaunchFormula> find(const clang::CallExpr &Launch,
                                    const clang::CallExpr *Caller) const;

private:
  struct Frame {
    const clang::CallExpr *Call = nullptr;
    std::optional<HostPlace> This;
    size_t FirstGuard = 0;
    /// The same as Call, but for a lambda that is called where it stands.
    const clang::CallExpr *Caller = nullptr;
    TermId FirstTerm = 0;
    /// Each value that it may return, and when it does.
    std::vector<std::pair<TermId, HostValue>> Returns;
    /// How many loops and switches the run is in.
    unsigned Nesting = 0;
    bool Loops = false, ReturnsUnclearly = false;
  };
  using Expressions = llvm::ArrayRef<const clang::Expr *>;

  // HostStatements.cpp
  /// Returns whether the run may go on after \p S.
  bool run(const clang::Stmt *S);
  bool branch(TermId Test, llvm::function_ref<bool()> Then,
              llvm::function_ref<bool()> Else);
  void runUnordered(const clang::Stmt &S);
  void forgetChanges(const clang::Stmt *S, bool Escapes = false);
  void declare(const clang::VarDecl &Var, const clang::Expr *Init);
  HostValue call(const clang::CallExpr &Call);
  std::optional<HostValue> follow(const clang::CallExpr &Call);
  std::vector<TermId> pass(Expressions Arguments, bool MayKeep);
  void noteLaunch(const clang::CallExpr &Call, const LaunchCall &Parts);

  // HostExpressions.cpp
  std::optional<HostPlace> placeOf(const clang::Expr *E);
  HostValue valueOf(const clang::Expr *E);
  TermId termOf(const clang::Expr *E) { return valueOf(E)[""]; }
  TermId testOf(const clang::Expr *E);
  TermId negate(TermId Test);
  TermId operate(clang::BinaryOperatorKind Op, TermId A, TermId B);
  HostValue binary(const clang::BinaryOperator &Op);
  HostValue unary(const clang::UnaryOperator &Op);
  HostValue construct(const clang::Expr &E);
  HostValue convert(const clang::CastExpr &Cast);
  void assign(const clang::Expr &To, const HostValue &Value);
  void store(const HostPlace &Place, const HostValue &Value);
  HostValue opaque(const clang::Expr &E, std::vector<TermId> Inputs);

  const clang::ASTContext &Ctx;
  const Functions &Launchers;
  ArchitectureTracker &Architecture;
  const clang::Stmt *Start;

  Formulas Pool;
  HostMemory Memory;
  /// What holds wherever the run is.
  std::vector<TermId> Guards;
  std::vector<Frame> Frames;
  llvm::DenseMap<const clang::Decl *, HostPlace> References;
  /// The variables that have no names yet.
  llvm::DenseMap<TermId, const clang::Expr *> Unnamed;
  unsigned Depth = 0, Steps = 0, UnseenCalls = 0;
  /// In terms of the Pool.
  std::map<std::pair<const clang::CallExpr *, const clang::CallExpr *>,
           LaunchFormula>
      Launches;
};

} // namespace smemguard

#endif
