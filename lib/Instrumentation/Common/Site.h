//===- Site.h - An access that needs a verdict ------------------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_COMMON_SITE_H
#define SMEMGUARD_INSTRUMENTATION_COMMON_SITE_H

#include "Provenance.h"
#include "smemguard/IR/Coverage.h"
#include "smemguard/IR/PartNames.h"

namespace llvm {
class OptimizationRemarkEmitter;
} // namespace llvm

namespace smemguard {

class Exemptions;

/// The part of its variable that an access must stay in. The values are i64
/// offsets in the variable, and any but Start may be null.
struct PartBounds {
  /// Null if the access is not limited to a part.
  std::shared_ptr<PartInfo> Info;
  llvm::Value *Start = nullptr, *End = nullptr;
  /// Whether the access must not be below Start, as it may be for a halo.
  bool HasFloor = false;
  /// For a report, the far ends of the neighbours.
  llvm::Value *StartBefore = nullptr, *EndAfter = nullptr;
};

struct Site {
  Access A;
  Origin From;
  /// Of A.Address, displacement included. For a subscript, Offset is the index.
  Provenance At;
  /// i64; null if the size is A.Bytes. For a tensor copy it is the box, or 0 if
  /// the host has not seen the map.
  llvm::Value *Bytes = nullptr;
  /// i64: what At.Offset must stay below; for a subscript, its elements.
  /// If null, that is the size of the variable that At.Id names.
  llvm::Value *Size = nullptr;
  /// Whether this is a SubscriptMarker, whose Offset and Size count elements.
  bool IsSubscript = false;
  /// For a subscript, the offset of A.Address.
  llvm::Value *Position = nullptr;
  SourceChain Where;
  /// Whether Offset is computed from blockIdx.
  bool FromBlockIndex = false;

  /// A.Address or, for a matrix descriptor, the address that it was made of.
  llvm::Value *Source = nullptr;
  PartBounds Part;
  /// i32: a power of two that the address must be a multiple of, in place of
  /// A.Alignment; or null.
  llvm::Value *Period = nullptr;
  /// i32: the highest rank of a block that the access goes to; or null.
  llvm::Value *Rank = nullptr;

  /// The innermost place in Where that is in the user's files.
  const SourceLoc &usersPlace() const;
  /// The same for all the copies of one access in the source.
  std::string sourceKey() const;
  /// Places as remarks take them.
  llvm::DebugLoc location() const { return locationOf(usersPlace()); }
  llvm::DebugLoc locationOf(const SourceLoc &Loc) const;
  /// Its one variable, if new code beside it may refer to that; or null.
  const SharedVariable *nameableVariable(const SharedVariables &Vars) const;
  bool mayBeUnknown() const { return From.Flags & Origin::Unknown; }
  /// What Offset must leave room for, if Bytes is null.
  uint64_t width() const { return IsSubscript ? 1 : A.Bytes; }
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
