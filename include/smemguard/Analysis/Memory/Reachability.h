//===- Reachability.h - Which kernel reaches what ---------------*- C++ -*-===//

#ifndef SMEMGUARD_ANALYSIS_MEMORY_REACHABILITY_H
#define SMEMGUARD_ANALYSIS_MEMORY_REACHABILITY_H

#include "smemguard/Analysis/Memory/SharedVariables.h"
#include "llvm/ADT/SetVector.h"
#include <vector>

namespace smemguard {

using FunctionSet = llvm::SetVector<llvm::Function *>;

/// What a function may run and name, itself and through its callees.
struct Reach {
  /// Definitions only; the function itself comes first.
  llvm::SmallSetVector<llvm::Function *, 4> Functions;
  /// Ordered by Id.
  llvm::SmallVector<const SharedVariable *, 4> Variables;
  /// If set, Functions holds every function whose address is taken.
  bool CallsIndirectly = false;
};

/// Whether any function of \p R multiplies with wgmma.
bool usesWarpgroups(const Reach &R);
bool usesWarpgroups(const llvm::Function &F);

class Reachability {
public:
  Reachability(llvm::Module &M, const SharedVariables &Vars);

  /// The kernels that are defined here, in module order, less our copies.
  llvm::ArrayRef<llvm::Function *> kernels() const { return Kernels; }
  /// Takes time in proportion to the part of the call graph under \p F.
  Reach from(llvm::Function &F) const;
  /// The variables that the body of \p F names.
  llvm::ArrayRef<const SharedVariable *> namedIn(const llvm::Function &F) const;
  /// The definitions that the body of \p F calls by name.
  llvm::ArrayRef<llvm::Function *> calledIn(const llvm::Function &F) const;
  bool callsIndirectly(const llvm::Function &F) const;
  /// What an indirect call may run.
  llvm::ArrayRef<llvm::Function *> addressTaken() const { return AddressTaken; }

private:
  struct Node {
    llvm::SmallSetVector<llvm::Function *, 4> Callees;
    llvm::SmallSetVector<const SharedVariable *, 2> Variables;
    bool CallsIndirectly = false;
  };
  llvm::DenseMap<const llvm::Function *, Node> Nodes;
  std::vector<llvm::Function *> Kernels, AddressTaken;
};

/// The functions that can call themselves, through direct calls alone.
llvm::DenseSet<const llvm::Function *> recursiveFunctions(llvm::Module &M);

} // namespace smemguard

#endif
