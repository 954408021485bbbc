//===- Site.h - An access that needs a verdict ------------------*- C++ -*-===//

#ifndef SMEMGUARD_TRANSFORMS_BOUNDS_SITE_H
#define SMEMGUARD_TRANSFORMS_BOUNDS_SITE_H

#include "Provenance.h"
#include "smemguard/Analysis/Coverage.h"

namespace llvm {
class OptimizationRemarkEmitter;
} // namespace llvm

namespace smemguard {

class Exemptions;

enum class Verdict {
  Proved,
  /// Safe whenever the kernel's entry test passes.
  AtEntry,
  InPlace,
};

struct Site {
  Access A;
  Origin From;
  /// Of A.Address, displacement included. For a subscript, Offset is the index.
  Provenance At;
  /// i64; null if the size is A.Bytes.
  llvm::Value *Bytes = nullptr;
  /// For a strict subscript, the number of elements; else 0.
  uint64_t Elements = 0;
  /// For a strict subscript, the offset of A.Address.
  llvm::Value *Position = nullptr;
  SourceChain Where;

  Verdict Range = Verdict::InPlace;
  Verdict Alignment = Verdict::InPlace;
  /// Whether Offset is too small to wrap round 32 bits into the array.
  bool Narrow = false;
  /// Whether Offset is computed from blockIdx.
  bool FromBlockIndex = false;
  /// Sites with the same Family have offsets that differ as their Distances do.
  unsigned Family = 0;
  int64_t Distance = 0;

  /// The innermost place in Where, as remarks take it.
  llvm::DebugLoc location() const;
  Verdict verdict() const { return std::max(Range, Alignment); }
  bool mayBeLost() const { return From.Flags & Origin::Lost; }
  /// What Offset must leave room for, if Bytes is null.
  uint64_t width() const { return Elements ? 1 : A.Bytes; }
};

/// What the start of \p Var is known to be aligned to. In dynamic shared memory
/// that may be more than its declaration says.
inline llvm::Align startAlignment(const SharedVariable &Var) {
  if (Var.K != SharedVariable::Dynamic && !Var.Placed)
    return Var.Alignment;
  return std::max(Var.Alignment,
                  llvm::commonAlignment(DynamicAlignment, Var.Offset));
}

/// The integers and addresses in \p M that are computed from blockIdx, and not
/// merely read from a place that is.
llvm::DenseSet<const llvm::Value *> computedFromBlockIndex(llvm::Module &M);

/// The sites of \p F, dominators first. What cannot be checked goes in \p Gaps.
std::vector<Site> collectSites(llvm::Function &F, const SharedVariables &Vars,
                               ProvenanceBuilder &Tracker,
                               const Exemptions &Exempt,
                               std::vector<Coverage::Gap> &Gaps,
                               llvm::OptimizationRemarkEmitter &Remarks);

} // namespace smemguard

#endif
