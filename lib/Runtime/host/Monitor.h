//===- Monitor.h - Listens for faults until the process ends ----*- C++ -*-===//

#ifndef SMEMGUARD_RUNTIME_HOST_MONITOR_H
#define SMEMGUARD_RUNTIME_HOST_MONITOR_H

#include "Kernels.h"

namespace smemguard::rt {

/// Gives the module of \p K the current context's mailbox. False if the module
/// has no checks, or is left to print its own reports.
bool connect(const Kernel &K);

/// Makes sure that the mailboxes are being read, and will be at exit.
void listen();

} // namespace smemguard::rt

#endif
