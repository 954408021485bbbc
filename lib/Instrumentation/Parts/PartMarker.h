//===- PartMarker.h - A pointer that may be the start of a part -*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_PARTS_PARTMARKER_H
#define SMEMGUARD_INSTRUMENTATION_PARTS_PARTMARKER_H

#include "smemguard/IR/PartNames.h"
#include "llvm/IR/Instructions.h"

namespace smemguard {

/// A call that returns its pointer. The optimiser cannot see that, and so keeps
/// apart what the source derives from different names.
struct PartMarker {
  enum Kind {
    Named,  ///< A pointer with a name, which is set once.
    Cursor, ///< Any other pointer variable.
    Member, ///< An array in a struct.
    Stated, ///< The result of smemguard_part.
  };
  llvm::CallInst *Call;

  static std::optional<PartMarker> match(llvm::Value &V);
  /// Whether \p F holds a marker.
  static bool isIn(const llvm::Function &F);

  /// i64: the size of a member, or the one that was stated.
  llvm::Value *bytes() const { return Call->getArgOperand(1); }
  Kind kind() const { return Kind(constant(2)); }
  /// Within a function of the source, these are in its order.
  unsigned id() const { return constant(3); }
  PartFact fact() const;

private:
  uint64_t constant(unsigned I) const {
    return llvm::cast<llvm::ConstantInt>(Call->getArgOperand(I))
        ->getZExtValue();
  }
};

} // namespace smemguard

#endif
