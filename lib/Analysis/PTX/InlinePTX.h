//===- InlinePTX.h - What a piece of inline PTX does ------------*- C++ -*-===//
//
// Each takes a call of inline assembly.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_ANALYSIS_PTX_INLINEPTX_H
#define SMEMGUARD_ANALYSIS_PTX_INLINEPTX_H

#include "Footprints.h"

namespace smemguard::ptx {

void addInlineAccesses(llvm::CallBase &Call,
                       llvm::SmallVectorImpl<Access> &Out);
llvm::SmallVector<Step, 1> inlineSteps(llvm::CallBase &Call);
/// The address that \p Call returns in another form; its Base may be null.
Term inlineConversion(llvm::CallBase &Call);
llvm::SmallVector<std::string, 1> inlineOpcodes(const llvm::CallBase &Call);
bool inlineFallsThrough(llvm::CallBase &Call);

} // namespace smemguard::ptx

#endif
