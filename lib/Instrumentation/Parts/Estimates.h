//===- Estimates.h - Offsets as the programmer meant them -------*- C++ -*-===//
//
// Unlike the prover's, these polynomials take it that nothing wraps, that sizes
// are positive, and that rounding changes nothing. They decide only whether
// there is a boundary; whether an access crosses it is proved or tested.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_INSTRUMENTATION_PARTS_ESTIMATES_H
#define SMEMGUARD_INSTRUMENTATION_PARTS_ESTIMATES_H

#include "smemguard/Analysis/Proof/Context.h"
#include "smemguard/Analysis/Proof/Polynomial.h"
#include <map>

namespace smemguard {

class Estimates {
public:
  explicit Estimates(const ProofContext &Ctx) : Ctx(Ctx) {}

  /// In any thread and iteration.
  Polynomial any(llvm::Value *V) { return evaluate(V, /*First=*/false); }
  /// In thread 0, in the first iteration of each loop.
  Polynomial first(llvm::Value *V) { return evaluate(V, /*First=*/true); }

  /// Whether it may differ between the threads of a block, or between
  /// iterations.
  bool varies(llvm::Value *V);
  bool varies(AtomId Id) const { return Id && Atoms[Id - 1].Varies; }
  bool varies(const Polynomial &P) const;
  /// Whether \p P grows with threadIdx.x itself.
  bool hasThreadTerm(const Polynomial &P) const;
  /// -1, 0 or 1 for large sizes; nothing if \p P varies or could be either.
  std::optional<int> sign(const Polynomial &P) const;

  /// Whether a condition keeps thread 0 out of \p Block the first time.
  bool firstSkips(llvm::BasicBlock &Block);
  /// Whether a condition on threadIdx alone guards \p Block.
  bool picksThreads(llvm::BasicBlock &Block);
  /// As CUDA spells it.
  std::string describe(const Polynomial &P) const;

  static bool isThreadIndex(const llvm::Value *V);

private:
  struct Atom {
    /// One that it stands for.
    llvm::Value *V;
    bool Varies;
  };
  Polynomial evaluate(llvm::Value *V, bool First);
  Polynomial compute(llvm::Instruction &I, bool First);
  Polynomial combine(llvm::Instruction &I, Polynomial L, Polynomial R);
  Polynomial toggle(const Recurrence &R);
  Polynomial atom(llvm::Value *V, bool Varies, uintptr_t Tag,
                  const Polynomial &L = {}, const Polynomial &R = {});
  Polynomial opaque(llvm::Value *V) { return atom(V, varies(V), uintptr_t(V)); }
  llvm::SmallVector<Condition, 8> guardsOf(llvm::BasicBlock &Block) const;
  std::optional<bool> holdsFirst(const Condition &C);

  const ProofContext &Ctx;
  std::vector<Atom> Atoms;
  std::map<std::tuple<uintptr_t, Polynomial, Polynomial>, AtomId> Ids;
  llvm::DenseMap<llvm::Value *, Polynomial> Done[2];
  llvm::DenseMap<llvm::Value *, bool> Varying;
  unsigned Depth = 0;
};

} // namespace smemguard

#endif
