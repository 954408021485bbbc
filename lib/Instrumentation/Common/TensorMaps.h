//===- TensorMaps.h - The box that a tensor copy moves ----------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_COMMON_TENSORMAPS_H
#define SMEMGUARD_INSTRUMENTATION_COMMON_TENSORMAPS_H

#include "Site.h"

namespace smemguard {

/// Gives those of \p Sites, all those of \p F, that have a tensor map the size
/// and alignment that the host has noted for it.
void findBoxes(llvm::Function &F, llvm::MutableArrayRef<Site> Sites,
               const Origins &Where);

/// i32: the bytes of shared memory that \p A, a tensor copy, spans; 0 if its
/// map is not known. Once the reporter has finished, that takes no call.
llvm::Value *emitBoxBytes(llvm::IRBuilderBase &B, const Access &A);

} // namespace smemguard

#endif
