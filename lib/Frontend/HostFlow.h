//===- HostFlow.h - Whether the host's code gets to a call ------*- C++ -*-===//

#ifndef SMEMGUARD_FRONTEND_HOSTFLOW_H
#define SMEMGUARD_FRONTEND_HOSTFLOW_H

#include "Constants.h"
#include "clang/Analysis/CFG.h"

namespace smemguard {

/// In order of certainty.
enum class Reached { Never, Perhaps, Always };

/// A call, and the function that it stands in; null for a global's initialiser.
struct HostCall {
  const clang::CallExpr *Call;
  const clang::FunctionDecl *In;
};

class HostFlow {
public:
  HostFlow(clang::ASTContext &Ctx, ConstantFolder &Folder)
      : Ctx(Ctx), Folder(Folder) {}

  /// Whether a run of its function, with the arguments that the folder is bound
  /// to, gets to \p Target, and does so before it gets to \p Unless.
  Reached reaches(const HostCall &Target,
                  const clang::CallExpr *Unless = nullptr);
  /// The conditions on which it depends whether \p Target is reached.
  llvm::SmallVector<const clang::Expr *> conditionsOf(const HostCall &Target);

private:
  struct Graph {
    std::unique_ptr<clang::CFG> Blocks;
    llvm::DenseMap<const clang::Stmt *, const clang::CFGBlock *> BlockOf;
  };

  const Graph &graphOf(const clang::FunctionDecl &F);
  llvm::SmallVector<const clang::CFGBlock *, 2>
  successors(const clang::CFGBlock &Block, bool FirstTime);
  bool mayNotReturn(const clang::Stmt &S, unsigned Depth = 0);

  clang::ASTContext &Ctx;
  ConstantFolder &Folder;
  llvm::DenseMap<const clang::FunctionDecl *, std::unique_ptr<Graph>> Graphs;
  llvm::DenseMap<const clang::FunctionDecl *, bool> Leaves;
};

} // namespace smemguard

#endif
