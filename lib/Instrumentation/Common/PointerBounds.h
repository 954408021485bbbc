//===- PointerBounds.h - Where a site points, as code -----------*- C++ -*-===//
//
// A pointer's bounds are a base and a size, and both may be run-time values.
// The base is kept as the pointer's offset from it, which needs no register of
// its own and folds into the index.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_INSTRUMENTATION_COMMON_POINTERBOUNDS_H
#define SMEMGUARD_INSTRUMENTATION_COMMON_POINTERBOUNDS_H

#include "Site.h"

namespace smemguard {

/// \p Address may be a pointer or an integer.
llvm::Value *genericPointer(llvm::IRBuilderBase &B, llvm::Value *Address);
/// i32: \p Address plus \p Offset, in the shared window.
llvm::Value *windowAddress(llvm::IRBuilderBase &B, llvm::Value *Address,
                           bool IsGeneric, int64_t Offset);

/// Emits code at the builder's insertion point.
class PointerBounds {
public:
  PointerBounds(const Site &S, const SharedVariables &Vars,
                llvm::IRBuilderBase &B)
      : Vars(Vars), B(B), S(S) {}

  /// The values that the code below is computed from; some may be null.
  llvm::SmallVector<llvm::Value *, 8> inputs() const;
  /// i64: how far the access is from its base.
  llvm::Value *offset();
  /// i32: how much lies behind the base.
  llvm::Value *size();
  /// i32: the access in the shared window. \p Offset may stand in for offset().
  llvm::Value *sharedAddress(llvm::Value *Offset = nullptr);
  /// For a pointer whose array is unknown.
  std::pair<llvm::Value *, llvm::Value *> blockPosition();
  /// Null if the address is sure to be shared.
  llvm::Value *isShared();

protected:
  llvm::Value *readRegister(llvm::Intrinsic::ID Id) {
    return B.CreateIntrinsic(Id, {});
  }

  const SharedVariables &Vars;
  llvm::IRBuilderBase &B;

private:
  const Site &S;
};

} // namespace smemguard

#endif
