//===- Parts.h - The parts of a carved buffer -------------------*- C++ -*-===//

#ifndef SMEMGUARD_INSTRUMENTATION_PARTS_PARTS_H
#define SMEMGUARD_INSTRUMENTATION_PARTS_PARTS_H

#include "Instrumentation/Common/Site.h"

namespace smemguard {

/// Gives each of \p Sites, all those of \p F, the part that it must stay in.
void findParts(llvm::Function &F, llvm::MutableArrayRef<Site> Sites,
               ProvenanceBuilder &Tracker);

} // namespace smemguard

#endif
