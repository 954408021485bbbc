//===- Shadow.h - Provides shadow memory ------------------------*- C++ -*-===//

#ifndef SMEMGUARD_RUNTIME_HOST_REPORT_SHADOW_H
#define SMEMGUARD_RUNTIME_HOST_REPORT_SHADOW_H

#include "Channels.h"

namespace smemguard::rt {

/// Gives the module of \p K the context's pool, if it has checks that need one.
void provideShadow(const Kernel &K, Channel &C);

/// Makes room for the checks on top of the stack that the program has asked
/// for in the current context. False if the card has none.
bool deepenStack(Channel &C);

/// Adds the blocks that have been launched with sampling on, and were sampled.
void countBlocks(uint64_t &Launched, uint64_t &Sampled);

} // namespace smemguard::rt

#endif
