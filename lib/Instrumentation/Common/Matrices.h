//===- Matrices.h - The bytes behind a matrix descriptor --------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_COMMON_MATRICES_H
#define SMEMGUARD_INSTRUMENTATION_COMMON_MATRICES_H

#include "Site.h"
#include "llvm/IR/Dominators.h"
#include <map>

namespace smemguard {

/// Takes the sites of one function that have a Matrix, dominators first.
class MatrixSites {
public:
  explicit MatrixSites(ProvenanceBuilder &Tracker) : Tracker(Tracker) {}

  /// Sets the origin and the size of \p S, and gives it an address.
  void describe(Site &S);
  /// Sets the provenance of such a site, if its Source is not its address.
  void place(Site &S);

private:
  llvm::Value *findSource(const Site &S);

  ProvenanceBuilder &Tracker;
  std::optional<llvm::DominatorTree> DT;
  /// By the values that are summed in a descriptor's address: an earlier
  /// site's offset, and the constant that was in its sum.
  std::map<std::tuple<llvm::BasicBlock *, llvm::Value *,
                      llvm::SmallVector<llvm::Value *, 4>>,
           std::pair<llvm::Value *, int64_t>>
      Offsets;
};

} // namespace smemguard

#endif
