//===- Unread.h - Arrays that are only written ------------------*- C++ -*-===//
//
// The stock optimiser removes these, and a launch may count on the room. So
// their writes are checked like any other, and then go, with the array.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_INSTRUMENTATION_PREPARE_UNREAD_H
#define SMEMGUARD_INSTRUMENTATION_PREPARE_UNREAD_H

#include "smemguard/Analysis/Memory/SharedVariables.h"

namespace smemguard {

/// Before the checks go in, which take the array's address.
void noteIfNeverRead(llvm::GlobalVariable &GV);
void dropNeverRead(const SharedVariables &Vars);

} // namespace smemguard

#endif
