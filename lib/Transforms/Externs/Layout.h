//===- Layout.h - Where each kernel keeps its sized externs -----*- C++ -*-===//

#ifndef SMEMGUARD_TRANSFORMS_EXTERNS_LAYOUT_H
#define SMEMGUARD_TRANSFORMS_EXTERNS_LAYOUT_H

#include "smemguard/Analysis/Memory/Reachability.h"

namespace smemguard::externs {

/// The dynamic memory of a block: sized externs, and then the rest.
struct Layout {
  llvm::SmallDenseMap<const SharedVariable *, uint64_t, 4> Offsets;
  uint64_t End = 0;
  /// Where unsized externs start. At 0 they stay as they are.
  uint64_t Rest = 0;
  /// Whether any code uses the rest, or asks for its size.
  bool HasRest = false;
  llvm::Align RestAlignment = DynamicAlignment;

  /// A null variable stands for a read of the dynamic size.
  uint64_t offsetOf(const SharedVariable *Var) const {
    return Var && Var->K == SharedVariable::SizedExtern ? Offsets.lookup(Var)
                                                        : Rest;
  }
  uint64_t bytes() const { return HasRest ? Rest : End; }
};

/// A function that is entered other than by a direct call in this module.
struct Entry {
  llvm::Function *F;
  const Layout *Memory;
};

class LayoutPlan {
public:
  LayoutPlan(llvm::Module &M, const Reachability &Graph);

  /// Between them they reach every function that names a sized extern.
  llvm::ArrayRef<Entry> entries() const { return Entries; }
  /// The externs that \p F and its direct callees name, in a fixed order, as
  /// Layout::offsetOf() takes them.
  llvm::ArrayRef<const SharedVariable *> uses(const llvm::Function &F) const;

private:
  void findUses(llvm::Module &M, const Reachability &Graph);
  Layout &layOut(const Layout &Start, llvm::ArrayRef<llvm::Function *> Roots);

  llvm::DenseMap<const llvm::Function *,
                 llvm::SmallVector<const SharedVariable *, 4>>
      Uses;
  llvm::DenseSet<const llvm::Function *> CallIndirectly;
  std::deque<Layout> Layouts;
  std::vector<Entry> Entries;
};

/// Whether \p Var is an extern that has not been given a place.
inline bool isUnplaced(const SharedVariable &Var) {
  return Var.K != SharedVariable::Static && !Var.Placed;
}

} // namespace smemguard::externs

#endif
