//===- Markers.h - Notes left before optimisation ---------------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_PREPARE_MARKERS_H
#define SMEMGUARD_INSTRUMENTATION_PREPARE_MARKERS_H

#include "llvm/IR/Instructions.h"

namespace smemguard {

/// A call that stands before an access under -smemguard-bounds=strict, and asks
/// that a subscript be within its row or member. It returns whether it is.
struct SubscriptMarker {
  llvm::CallInst *Call;

  static std::optional<SubscriptMarker> match(llvm::Instruction &I);
  static void eraseAll(llvm::Module &M);

  llvm::Value *address() const { return Call->getArgOperand(0); }
  llvm::Value *index() const { return Call->getArgOperand(1); }
  llvm::Value *count() const { return Call->getArgOperand(2); }
  uint64_t elementSize() const { return constant(3); }
  uint64_t accessKind() const { return constant(4); }

private:
  uint64_t constant(unsigned I) const {
    return llvm::cast<llvm::ConstantInt>(Call->getArgOperand(I))
        ->getZExtValue();
  }
};

/// Declares a marker function that neither traps nor sees program memory.
llvm::Function *declareMarker(llvm::Module &M, llvm::StringRef Name,
                              llvm::FunctionType *Ty);
/// Gives the markers bodies that do nothing, and takes those away again.
void defineMarkers(llvm::Module &M);
bool undefineMarkers(llvm::Module &M);

} // namespace smemguard

#endif
