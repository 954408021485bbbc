//===- Bodies.h - The copies that shadow checks go into ---------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_SHADOW_BODIES_H
#define SMEMGUARD_INSTRUMENTATION_SHADOW_BODIES_H

#include "ShadowCode.h"

namespace smemguard {

/// Keeps the checked code small, which saves ptxas more than it costs to run.
void discourageUnrolling(Body &Copy);

/// Moves each shuffle and vote of \p Copies into a function of its own.
///
/// A call of the runtime can leave a warp in pieces. The code that ptxas 13.0
/// has for a vote in such a warp can overwrite a predicate that is in use
/// around it, and CUB's radix sort then ranks keys wrongly.
void isolateExchanges(llvm::ArrayRef<llvm::Function *> Copies);

/// A private copy of \p F whose last parameters are a ShadowCode::State.
llvm::Function &copyWithState(llvm::Function &F);
ShadowCode::State stateOf(llvm::Function &Copy);
/// The same for a kernel's copy, which keeps the clock itself.
ShadowCode::State startClock(KernelShadow &K, llvm::Function &Copy);
/// Replaces \p Call by a call of such a copy.
void callWithState(llvm::CallBase &Call, llvm::Function &Copy,
                   const ShadowCode::State &S);
/// Ends the kernel with a call of its own \p Copy.
void finishWith(ShadowCode &B, llvm::Function &Copy,
                const ShadowCode::State &S);

} // namespace smemguard

#endif
