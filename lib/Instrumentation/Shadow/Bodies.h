//===- Bodies.h - The copies that shadow checks go into ---------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_SHADOW_BODIES_H
#define SMEMGUARD_INSTRUMENTATION_SHADOW_BODIES_H

#include "Pattern.h"
#include "ShadowCode.h"

namespace smemguard {

/// Copies all the blocks of \p Kernel but a new entry, which holds its allocas.
/// Nothing leads to the copy yet.
std::vector<llvm::BasicBlock *> copyBody(llvm::Function &Kernel);

/// Has the blocks that get a shadow run \p Copy. The first argument of \p Enter
/// is left to be set to the kernel's unit. \p Pattern may be null.
ShadowCode::State emitEntry(KernelShadow &K, llvm::BasicBlock &Copy,
                            llvm::ArrayRef<const SharedVariable *> Variables,
                            AccessPattern *Pattern, llvm::CallInst *&Enter);

/// Keeps the checked code small, which saves ptxas more than it costs to run.
void discourageUnrolling(Body &Copy);

/// Moves each shuffle and vote from \p Starts on into a function of its own.
///
/// A call of the runtime can leave a warp in pieces. The code that ptxas 13.0
/// has for a vote in such a warp can overwrite a predicate that is in use
/// around it, and CUB's radix sort then ranks keys wrongly.
void isolateExchanges(llvm::ArrayRef<llvm::BasicBlock *> Starts);

/// A private copy of \p F whose last parameters are a ShadowCode::State.
llvm::Function &copyWithState(llvm::Function &F);
ShadowCode::State stateOf(llvm::Function &Copy);
/// Replaces \p Call by a call of such a copy.
void callWithState(llvm::CallBase &Call, llvm::Function &Copy,
                   const ShadowCode::State &S);

} // namespace smemguard

#endif
