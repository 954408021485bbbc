//===- Indexed.h - An offset as a scaled index ------------------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_BOUNDS_INDEXED_H
#define SMEMGUARD_INSTRUMENTATION_BOUNDS_INDEXED_H

#include "llvm/IR/IRBuilder.h"

namespace smemguard {

/// An offset as Scale * Index + Constant.
struct Indexed {
  llvm::Value *Index;
  bool Unsigned = false;
  int64_t Scale = 1, Constant = 0;

  /// Takes apart \p Offset, which lies between -Reach and \p Reach. The index
  /// has 32 bits or fewer wherever those tell if it is in an array.
  static Indexed of(llvm::Value *Offset, uint64_t Reach,
                    llvm::IRBuilderBase &B);
  bool isWide() const { return Index->getType()->isIntegerTy(64); }
  /// Puts the offset together again.
  llvm::Value *offset(llvm::IRBuilderBase &B) const;
};

} // namespace smemguard

#endif
