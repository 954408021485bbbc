//===- AccessList.h - Hands accesses to the runtime -------------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_SHADOW_ACCESSLIST_H
#define SMEMGUARD_INSTRUMENTATION_SHADOW_ACCESSLIST_H

#include "ShadowCode.h"

namespace smemguard {

/// A function's array of shadow::Doubtful, which the runtime checks in order.
class AccessList {
public:
  AccessList(ShadowCode &B, llvm::Function &F);

  /// Adds an entry with these first fields.
  void add(llvm::ArrayRef<llvm::Value *> Fields);
  /// \p Stored is what a write stores, as an integer, or null.
  void add(const DataAccess &A, llvm::Value *Address, llvm::Value *Bytes,
           llvm::Value *Stored);
  void flush();

private:
  static constexpr unsigned Longest = 16;

  ShadowCode &B;
  llvm::AllocaInst *Array;
  unsigned Length = 0, Room = 0;
};

} // namespace smemguard

#endif
