//===- StaticLayout.h - Where ptxas puts static variables -------*- C++ -*-===//
//
// The layout is that of the IR as it stands. Optimisation may yet remove a
// variable or, by inlining, change the order; `ptxas -g` and nvlink choose an
// order of their own.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_ANALYSIS_MEMORY_STATICLAYOUT_H
#define SMEMGUARD_ANALYSIS_MEMORY_STATICLAYOUT_H

#include "smemguard/Analysis/Memory/Reachability.h"

namespace smemguard {

struct StaticLayout {
  struct Slot {
    const SharedVariable *Var;
    uint64_t Offset;
    uint64_t Padding; ///< The unused bytes before it.
  };
  /// By offset.
  llvm::SmallVector<Slot, 4> Slots;
  /// What `ptxas -v` prints. It includes the padding up to where dynamic memory
  /// starts, if any kernel of the module has some.
  uint64_t Bytes = 0;
};

class StaticLayouts {
public:
  StaticLayouts(llvm::Module &M, const SharedVariables &Vars,
                const Reachability &Calls);

  /// Lays out the static ones among \p Variables, which one kernel reaches.
  StaticLayout of(llvm::ArrayRef<const SharedVariable *> Variables) const;

private:
  /// By Id: the rank of the scope that declares each variable in the PTX.
  std::vector<unsigned> Scopes;
  llvm::Align EndAlignment;
};

} // namespace smemguard

#endif
