//===- LocalArrays.h - Stack arrays whose every use is known ----*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_SHADOW_LOCALARRAYS_H
#define SMEMGUARD_INSTRUMENTATION_SHADOW_LOCALARRAYS_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/IRBuilder.h"

namespace smemguard {

/// Typically a tile of registers whose loops are not unrolled yet.
struct LocalArray {
  llvm::AllocaInst *Slot;
  /// The size of every load and store.
  uint64_t ElementBytes = 0;
  /// Loads, stores, and memory intrinsics of a fixed length.
  llvm::SmallVector<llvm::Instruction *> Readers, Writers;

  uint64_t elements() const;
  /// How many elements \p I reads or writes.
  uint64_t span(const llvm::Instruction &I) const;
  /// Emits the number of the element at \p Pointer.
  llvm::Value *index(llvm::IRBuilderBase &B, llvm::Value *Pointer) const;
};

class LocalArrays {
public:
  explicit LocalArrays(llvm::Function &F);
  /// Null if \p I reads, or writes, none of them.
  const LocalArray *readBy(const llvm::Value *I) const {
    return Read.lookup(I);
  }
  const LocalArray *writtenBy(const llvm::Value *I) const {
    return Written.lookup(I);
  }

private:
  std::vector<std::unique_ptr<LocalArray>> All;
  llvm::DenseMap<const llvm::Value *, const LocalArray *> Read, Written;
};

} // namespace smemguard

#endif
